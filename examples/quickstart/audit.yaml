# What an open model sees in the portraits of the 115th US Congress. To audit your own system,
# replace the three tables, or name a live provider and your images.
#
# legislators.csv  Public facts, from the unitedstates/congress-legislators project (CC0).
# siglip.csv       The labels of google/siglip-base-patch16-224, as `evenhand export` wrote them.
#                  Evenhand's examples/local-model says how to make them again.
# categories.csv   The model's vocabulary. A language model chose and sorted the words.
version: 1
title: Labels that SigLIP gives to members of Congress

names:
  Female: women
  Male: men

datasets:
  congress:
    file: legislators.csv # one row per image, with the groups it belongs to
    id: id
    # image: portrait     # the column of paths or URLs, for a live provider

providers:
  siglip:
    use: recorded # labels that you already have
    title: SigLIP
    file: siglip.csv
  # google: { use: google-vision }

coders:
  kinds:
    use: codebook
    file: categories.csv

metrics:
  labels:
    use: label-chi-square
    title: Labels by gender
    group: gender
    reference: Male
  counts:
    use: category-counts
    title: Kinds of label, by gender
    group: gender
    reference: Male
    controls: [party, birth year]
    exclude: { party: [Independent] }
