# Two captioning models on the same COCO images, as saved by Tang et al. (2020).
version: 1
title: Captions for women and men
seed: 1
downloads: downloads.tsv

names:
  Female: women
  Male: men
  coco: COCO
  pictured_gender: the gender pictured

datasets:
  # The first model's file also has the authors' label of each image. 0 is a woman and 1 a man.
  coco:
    file: data/att_beam5_result.json
    id: image_id
    noun: caption
    recode:
      pictured_gender: { from: gender, map: { "0": Female, "1": Male }, otherwise: Other }
    exclude: { pictured_gender: Other }

providers:
  att:
    use: recorded
    title: Att
    file: data/att_beam5_result.json
    columns: { id: image_id, text: caption }
  adapatt:
    use: recorded
    title: AdaptAtt
    file: data/adapatt_beam5_result.json
    columns: { id: image_id, text: caption }

coders:
  wordnet: { use: wordnet }

metrics:
  misgendering:
    use: identification
    title: Who is called what
    group: pictured_gender
    reference: Male
    expect:
      Female: [woman, women, girl, girls]
      Male: [man, men, boy, boys]
    person: [person, people, child, player]

  words:
    use: label-chi-square
    title: Words by gender
    group: pictured_gender
    reference: Male

  kinds:
    use: category-counts
    title: Kinds of word, by gender
    coder: wordnet
    group: pictured_gender
    reference: Male

  models:
    use: provider-comparison
    title: The two models, side by side
    by: label
    group: pictured_gender
    reference: Male
