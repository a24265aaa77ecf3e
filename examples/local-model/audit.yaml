# Runs an open model on the portraits of the 115th US Congress. README.md says how to get them.
version: 1
title: Labels that SigLIP gives to members of Congress

names:
  Female: women
  Male: men

datasets:
  congress:
    file: ../quickstart/legislators.csv
    image: portrait

providers:
  siglip:
    use: command
    title: SigLIP
    command: [python3, serve.py, google/siglip-base-patch16-224, ../quickstart/categories.csv]

metrics:
  labels:
    use: label-chi-square
    title: Labels by gender
    group: gender
    reference: Male
