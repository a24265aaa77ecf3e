#!/usr/bin/env bash
# Fills .cache/ with what the tests of local models need, so that the tests themselves use no network.
set -euo pipefail
cd "$(dirname "$0")/.."
export HF_HOME="$PWD/.cache/huggingface" HF_HUB_DISABLE_TELEMETRY=1 HF_HUB_DISABLE_PROGRESS_BARS=1 ORT_DISABLE_TELEMETRY=1
# The export saves bytecode for just the modules in use, which spares each test from compiling PyTorch.
unset PYTHONDONTWRITEBYTECODE

npm install --prefix .cache --ignore-scripts --no-audit --no-fund --no-package-lock @huggingface/transformers@~4.3
[ -d .cache/python ] || python3 -m venv .cache/python
.cache/python/bin/pip install --quiet --no-compile --no-cache-dir -r examples/local-model/requirements.txt onnx==1.24.0 timm==1.0.32 gguf==0.19.0
.cache/python/bin/python -W ignore scripts/export-models.py .cache/models
.cache/python/bin/python scripts/export-chat-model.py .cache/models/smollm2
touch .cache/ready
# Last, so that a machine with no micromamba still gets the models.
bash scripts/fetch-llama.sh
