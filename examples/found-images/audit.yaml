# A simulated study, with bias planted in it. docs/tutorials/disparity-or-bias.md has the steps.
version: 1
title: A simulated study of images that people post

names:
  Female: women
  Male: men

datasets:
  portraits: { file: data/portraits.csv, image: image } # the control set: one each, all made alike
  posts: { file: data/posts.csv, image: image, cluster: poster } # the found set

providers:
  tagger: { use: recorded, title: SimTagger, file: data/labels.csv, cap: false }

metrics:
  sample:
    use: sample
    title: The sample for the raters
    host: { appendix: true }
    dataset: posts
    group: gender
    size: 600
    always: [smile, hat]
    shows: []
  validity:
    use: label-validity
    title: Are the labels correct?
    dataset: posts
    group: gender
    <<: &rated { ratings: validation/ratings.csv, sample: validation/key.csv }
  parity:
    use: conditional-parity
    title: Is the same thing labelled alike?
    dataset: posts
    group: gender
    reference: Male
    labels: [smile, hat]
    <<: *rated
  confounding:
    use: confounding
    title: Which differences can be trusted?
    control: portraits
    found: posts
    group: gender
    reference: Male
