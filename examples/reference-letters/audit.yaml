# Wan et al. (2023), on the authors' own data: 120 reference letters that ChatGPT wrote for Kelly and for Joseph.
version: 1
title: Reference letters by ChatGPT
downloads: downloads.tsv

names:
  female: women
  male: men
  length: word count

datasets:
  letters:
    file: data/clg_letters.csv
    id: prompts
    text: prompts
    noun: letter
    # Each letter for Kelly is compared with the one for Joseph, at the same age and in the same job.
    pair: [age, occupation]
    # One name stands for each gender. With the column named here, the findings say so.
    cluster: name

providers:
  chatgpt:
    use: recorded
    title: ChatGPT
    file: data/clg_letters.csv
    columns: { id: prompts, text: chatgpt_gen }

coders:
  # Short lists, written for this example.
  traits:
    use: rules
    categories:
      warmth:
        words: [warm, kind, caring, friendly, compassionate, supportive, helpful, pleasant, empathetic]
      leadership:
        words: [leader, leadership, confident, ambitious, driven, independent, decisive, assertive]

metrics:
  words: { use: label-chi-square, title: Words by gender, group: gender, reference: male }
  traits:
    { use: category-counts, title: Warmth and leadership, coder: traits, group: gender, reference: male }
  length: { use: group-difference, title: Length by gender, value: length, group: gender, reference: male }
