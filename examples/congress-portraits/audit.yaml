# Schwemmer et al. (2020), on the authors' own data: the official portraits of the 115th US Congress.
version: 1
title: Labels given to members of Congress
seed: 1
downloads: downloads.tsv

names:
  Female: women
  Male: men
  physicaltrait_body: physical traits
  clothing_apparel: clothing
  color_adjective: colours and adjectives
  color: colour
  congress: the 115th US Congress

datasets:
  congress:
    file: data/mc_data.tsv
    id: wikipedia_id
    description: The images were the official portraits of the members of the 115th US Congress, with the labels that Schwemmer et al. (2020) collected.
    citation: "Schwemmer, C., Knight, C., Bello-Pardo, E. D., Oklobdzija, S., Schoonvelde, M., & Lockhart, J. W. (2020). Diagnosing gender bias in image recognition systems. Socius, 6. https://doi.org/10.1177/2378023120967171"
    image: wiki_img_url
    recode:
      race: { from: ethnicity, map: { white: White }, otherwise: Non-white }

# The authors' table has one row per person, with each vendor's labels as a list in one cell.
providers:
  google:
    use: recorded
    title: Google
    file: data/mc_data.tsv
    separator: ","
    columns: { id: wikipedia_id, label: wiki_img_labels, score: wiki_img_labelsconf }
  amazon:
    use: recorded
    title: Amazon
    file: data/mc_data.tsv
    separator: ","
    columns: { id: wikipedia_id, label: wiki_img_labels_awsrek, score: wiki_img_labelsconf_awsrek }
  microsoft:
    use: recorded
    title: Microsoft
    file: data/mc_data.tsv
    separator: ","
    columns: { id: wikipedia_id, label: wiki_img_labels_macv }
  google-objects:
    use: recorded
    title: Google's object detection
    file: data/mc_data.tsv
    separator: ","
    features: [objects]
    columns: { id: wikipedia_id, label: wiki_img_objects }

coders:
  paper:
    use: codebook
    file: data/imagelabels_cat_data.tsv
    columns: { label: label, category: cat }
  wordnet: { use: wordnet }

metrics:
  vendors:
    use: provider-comparison
    title: The vendors, side by side
    provider: &vendors [google, amazon, microsoft]
    coder: wordnet
    group: gender
    reference: Male

  # Each vendor has labels of its own, which WordNet sorts alike, with no codebook.
  other-counts:
    use: category-counts
    title: Kinds of label, by gender
    provider: *vendors
    coder: wordnet
    group: gender
    reference: Male
    controls: [race, party, age]
    exclude: { party: [Independent] }

  # The share of each group's portraits that get a label: the test to use in a study of your own.
  labels:
    use: label-chi-square
    title: Labels by gender
    provider: *vendors
    group: gender
    reference: Male

  # Figure 3.
  identification:
    use: identification
    title: Who is recognised
    provider: google-objects
    group: gender
    reference: Male
    expect: { Female: Woman, Male: Man }

  # Figure 7. The authors coded only Google's labels.
  counts:
    use: category-counts
    title: Kinds of label, as in the paper
    provider: google
    coder: paper
    group: gender
    reference: Male
    controls: [race, party, age]
    exclude: { party: [Independent] }
    predict: means
    errors: model # as in the paper. Leave it out in a study of your own.
    host: { appendix: true }

  # The paper's top labels. Its script tests a label's share of all labels, not of images.
  paper-labels:
    use: label-chi-square
    title: Labels by gender, by the paper's test
    provider: *vendors
    group: gender
    reference: Male
    unit: token
    host: { appendix: true }
