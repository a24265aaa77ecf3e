# README.md has the steps.
version: 1
title: Whom a local detector finds
plugins: [./index.js] # once it is installed: evenhand-plugin-human

names:
  Female: women
  Male: men

datasets:
  portraits: { file: portraits.csv, image: image }

providers:
  human: { use: human, title: Human }

metrics:
  seen: { use: identification, title: Is a person found?, group: gender }
  faces: { use: label-chi-square, title: Is a face found?, group: gender, of: faces }
