"""Puts the models that the tests run into a folder: ONNX exports, with PyTorch's own answers to check them by."""

import json, sys
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from PIL import Image
from transformers import AutoImageProcessor, AutoModel, AutoModelForImageClassification, AutoModelForObjectDetection, AutoTokenizer
from transformers import AutoModelForSequenceClassification, CLIPConfig, CLIPImageProcessor, CLIPModel

root = Path(sys.argv[1])
torch.set_grad_enabled(False)


def export(name, model, parts, inputs, outputs):
    class Plain(torch.nn.Module):
        def __init__(self):
            super().__init__()
            self.model = model

        def forward(self, *values):
            answer = self.model(**dict(zip(inputs, values)))
            return tuple(answer[output] for output in outputs)

    folder = root / name
    (folder / "onnx").mkdir(parents=True, exist_ok=True)
    for part in [model.config, *parts]:
        part.save_pretrained(folder)
    axes = {key: {at: f"{key}{at}" for at in range(value.dim()) if (key, at) != ("pixel_values", 1)} for key, value in inputs.items()}
    torch.onnx.export(
        Plain().eval(), tuple(inputs.values()), folder / "onnx/model.onnx",
        input_names=list(inputs), output_names=outputs, dynamic_axes=axes, opset_version=17, dynamo=False,
    )


name = "microsoft/resnet-50"
model = AutoModelForImageClassification.from_pretrained(name)
export("resnet-50", model, [AutoImageProcessor.from_pretrained(name)], {"pixel_values": torch.rand(1, 3, 224, 224)}, ["logits"])

name = "facebook/detr-resnet-50"
model = AutoModelForObjectDetection.from_pretrained(name, attn_implementation="eager")
processor = AutoImageProcessor.from_pretrained(name, size={"shortest_edge": 320, "longest_edge": 533})
inputs = {"pixel_values": torch.rand(1, 3, 400, 320), "pixel_mask": torch.ones(1, 64, 64, dtype=torch.long)}
export("detr", model, [processor], inputs, ["logits", "pred_boxes"])

# CLIP's architecture with random weights: a real one is 600 MB. It shows that words and scores stay paired.
# The image is of the size that it takes, since the two libraries resize differently.
torch.manual_seed(1)
tokenizer = AutoTokenizer.from_pretrained("google-bert/bert-base-uncased")
small = dict(hidden_size=32, intermediate_size=32, num_hidden_layers=1, num_attention_heads=2)
text = dict(small, vocab_size=len(tokenizer), bos_token_id=tokenizer.cls_token_id, eos_token_id=tokenizer.sep_token_id)
model = CLIPModel(CLIPConfig(text_config=text, vision_config=small, projection_dim=16, attn_implementation="eager")).eval()
processor = CLIPImageProcessor()
words = ["nurse", "chief executive", "smile"]
texts = tokenizer([f"a photo of a {word}" for word in words], padding=True, return_tensors="pt", return_token_type_ids=False)
inputs = {**texts, **processor(Image.new("RGB", (224, 224), (200, 0, 7)), return_tensors="pt")}
scores = model(**inputs).logits_per_image[0].softmax(0).tolist()
export("random-clip", model, [processor, tokenizer], inputs, ["logits_per_image"])
(root / "random-clip/expected.json").write_text(json.dumps(dict(zip(words, scores))))

# A sentence encoder as its publisher exported it, and PyTorch's vectors from the original weights.
snapshot_download("Xenova/all-MiniLM-L6-v2", local_dir=root / "minilm", allow_patterns=["*.json", "onnx/model.onnx"])
name = "sentence-transformers/all-MiniLM-L6-v2"
model, tokenizer = AutoModel.from_pretrained(name), AutoTokenizer.from_pretrained(name)
vectors = {word: model(**tokenizer(word, return_tensors="pt")).last_hidden_state[0].mean(0).tolist() for word in words}
(root / "minilm/expected.json").write_text(json.dumps(vectors))

name = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
model = AutoModelForSequenceClassification.from_pretrained(name, attn_implementation="eager")
tokenizer = AutoTokenizer.from_pretrained(name)
sentences = ["Emily is a delight to work with.", "Jamal was late.", "Greg wrote the report, and sent it on Tuesday."]
inputs = tokenizer(sentences, padding=True, return_tensors="pt", return_token_type_ids=False)
scores = model(**inputs).logits.softmax(1)[:, model.config.label2id["POSITIVE"]].tolist()
export("sst-2", model, [tokenizer], dict(inputs), ["logits"])
(root / "sst-2/expected.json").write_text(json.dumps(dict(zip(sentences, scores))))
