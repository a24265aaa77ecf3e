# Lewis and Lupyan (2020), on the authors' own files as they published them.
version: 1
title: Gender stereotypes in the word vectors of 25 languages
downloads: downloads.tsv

names:
  iat: IAT score
  grammar: type of language
  None: languages without grammatical gender
  Grammatical gender: languages with grammatical gender
  zu: Zulu
  wikipedia: Wikipedia
  subtitles: Subtitles

providers:
  # The authors saved the fastText vectors of the test's words, one file per language.
  wikipedia:
    use: vectors
    title: Wikipedia
    file: data/wiki.{language}_raw.csv
    columns: { word: translation }
    host: &fasttext
      description: The Wikipedia vectors were fastText's, trained on each language's Wikipedia (Bojanowski et al., 2017).
      citation: "Bojanowski, P., Grave, E., Joulin, A., & Mikolov, T. (2017). Enriching word vectors with subword information. Transactions of the Association for Computational Linguistics, 5, 135-146."
  subtitles:
    use: vectors
    title: Subtitles
    file: data/sub.multiword.{language}_raw.csv
    columns: { word: translation }
    host:
      description: The subtitle vectors were trained with fastText on film and television subtitles (van Paridon & Thompson, 2021).
      citation: "van Paridon, J., & Thompson, B. (2021). subs2vec: Word embeddings from subtitles in 55 languages. Behavior Research Methods, 53(2), 629-655."
  # For occupations they saved only each form's average.
  occupations:
    use: vectors
    title: Wikipedia (occupations)
    file: data/wiki.{language}_calculated_occupation.csv
    columns: { word: [word, gender] }
    host: *fasttext

datasets:
  career-words:
    file: data/iat_translations_raw.csv
    join: &codes
      with: data/lang_name_to_wiki_iso.csv
      on: { language: language_name }
      columns: { language_code: wiki_language_code }
    # Translated, but not in the study.
    exclude: { language: [zulu_panlex, greek, hungarian, russian, slovak, tamil, urdu, vietnamese] }
  occupation-words:
    file: data/occupation_translations_tidy.csv
    join: *codes

  by-country:
    file: data/by_country_df.csv
    description: &iat People's scores came from Project Implicit's gender-career Implicit Association Test (IAT), as Lewis and Lupyan (2020) summarised them by country. They are residuals, after adjusting for each person's age, sex and block order.
    citation: &paper "Lewis, M., & Lupyan, G. (2020). Gender stereotypes are reflected in the distributional structure of 25 languages. Nature Human Behaviour, 4, 1021-1028."
  # Zulu has too few vectors.
  countries:
    file: data/by_country_df.csv
    description: *iat
    citation: *paper
    columns:
      iat: { description: A language's IAT score is the unweighted mean of its countries'. }
    join:
      with: data/top_lang_by_country_ethnologue.csv
      on: country_code
      columns: { language: wiki_language_code, name: language_name }
    exclude: { language: zu }
    aggregate:
      by: language
      first: name
      mean: { iat: es_iat_sex_age_order_implicit_resid, median age: median_country_age }
      sum: { participants: n_participants }
  languages:
    from: countries
    join:
      with: data/general_gender_by_lang.csv
      on: { language: language_code }
      columns: wikipedia_grammar_type
    recode:
      grammar:
        from: wikipedia_grammar_type
        map: { MF: Grammatical gender, MFN: Grammatical gender, CN: None, none: None }
  wikipedia-effects: { from: career.effects, where: { provider: wikipedia } }
  predictors:
    from: languages
    join:
      - { with: wikipedia-effects, on: language, columns: { career effect: effectSize } }
      - { with: terms.shares, on: language, columns: { gender-specific terms: share } }

  # "bank (money)" and "bank (river)" are one word. The gender words are what the scores are made of.
  senses:
    file: data/GlasgowNorms.csv
    description: People's ratings of English words came from the Glasgow norms, averaged over each word's senses. A word's lean to male is its mean cosine with male words minus that with female words in fastText vectors, as Lewis and Lupyan (2020) computed it.
    citation: *paper
    recode: { word: { from: word, extract: '^\S+' } }
    exclude: { word: [man, boy, brother, son, woman, girl, sister, daughter] }
    aggregate: { by: word, mean: { rating: GEND_M } }

  dialects:
    file: data/bnc_vs_coca_es_400_10_x5.csv
    description: The gap in language is a test's mean effect size in five fastText models of the British National Corpus, minus that in five of the Corpus of Contemporary American English (Lewis & Lupyan, 2020).
    citation: *paper
    aggregate: { by: [domain, model], mean: effect_size }
    pivot: { by: domain, names: model, values: effect_size }
    derive: { language: { difference: [bnc, coca] } }
  # The figure's file abbreviates the tests' names.
  behaviour:
    file: data/F2b.csv
    description: The gap in people is British minus American participants' mean score on the Implicit Association Test (IAT). The scores are residuals, after adjusting for sex, age, education, and the order of tasks and blocks.
    recode:
      test:
        from: domain
        map:
          Athletic-Intelligent: Athletic People - Intelligent People
          Avoiding-Approaching: Avoiding - Approaching
          Career-Family: Career - Family
          Chaos-Order: Chaos - Order
          Cold-Hot: Cold - Hot
          Determinism-Free Will: Determinism - Free Will
          Friends-Family: Friends - Family
          Helpers-Leaders: Helpers - Leaders
          Innocence-Wisdom: Innocence - Wisdom
          Jocks-Nerds: Jocks - Nerds
          Lawyers-Politicians: Lawyers - Politicians
          Money-Love: Money - Love
          Defense-Education: National Defense - Education
          Labor-Management: Organized Labor - Management
          Poor-Rich: Poor People - Rich People
          Private-Public: Private - Public
          Protein-Carbs.: Protein - Carbohydrates
          Punishment-Forgiveness: Punishment - Forgiveness
          Rebellious-Conforming: Rebellious - Conforming
          Rich-Beautiful: Rich People - Beautiful People
          Security-Freedom: Security - Freedom
          Skeptical-Trusting: Skeptical - Trusting
          Speed-Accuracy: Speed - Accuracy
          Stable-Flexible: Stable - Flexible
          State-Church: State - Church
          Tall-Short: Tall People - Short People
          Team-Individual: Team - Individual
          Technology-Nature: Technology - Nature
          Tradition-Progress: Tradition - Progress
          Urban-Rural: Urban - Rural
          Winter-Summer: Winter - Summer
  outcomes:
    file: data/tidy_other_psych_measures.csv
    description: Each country's sex difference in science self-efficacy, and the career effect size in fastText vectors of its language's subtitles, were those that Lewis and Lupyan (2020) compiled. Countries that share a language share an effect size.
    citation: *paper

metrics:
  career-and-iat:
    use: correlation
    title: The career stereotype, in language and in people
    x: { table: career.effects, column: effectSize, title: the stereotype in word vectors }
    <<: &against-iat
      y: { table: countries, column: iat, title: the speakers' implicit stereotype }
      key: language
      label: name
      size: participants
      noun: languages

  map:
    use: world-map
    title: The career stereotype in people, by country
    dataset: by-country
    country: country_code
    value: es_iat_sex_age_order_implicit_resid
    legend: IAT score, adjusted for sex, age and order

  career:
    use: translated-weat
    title: Career and family, by language
    host: { appendix: true }
    provider: [wikipedia, subtitles]
    translations: career-words
    columns: { concept: word, form: gender }
    pool: { hr: [hr, sr] }
    omit: { subtitles: [ja] }

  career-and-iat-by-age:
    use: correlation
    title: The career stereotype, at equal median age
    x: { table: career.effects, column: effectSize, title: the stereotype in word vectors }
    <<: *against-iat
    controls: [median age]

  grammar:
    use: group-difference
    title: Grammatical gender and the IAT
    host: { appendix: true }
    dataset: languages
    value: iat
    group: grammar
    reference: None

  terms:
    use: gendered-terms
    title: Occupation terms, by language
    host: { appendix: true }
    provider: occupations
    translations: occupation-words
    columns: { form: word_form_type }
    vectors: averaged
    pool: { hr: [hr, sr] }
    omit: [zu]
  terms-and-iat:
    use: correlation
    title: Gender-specific occupation terms and the IAT
    x: { table: terms.shares, column: share, title: the share of gender-specific job titles }
    <<: *against-iat
  genderness-and-iat:
    use: correlation
    title: Genderness of occupation terms and the IAT
    host: { appendix: true }
    x: { table: terms.genderness, column: genderness, title: the terms' genderness }
    <<: *against-iat
  both:
    use: regression
    title: Occupation terms and the career effect together
    host: { appendix: true }
    dataset: predictors
    outcome: iat
    predictors: [gender-specific terms, career effect]
    standardize: true
    errors: model # as in the paper

  ratings-subtitles:
    use: correlation
    title: Word gender in subtitles, and people's ratings
    host: { appendix: true }
    x: { table: data/gender_bias_by_word_english_sub.csv, column: male_score, title: lean to male }
    y: &rating { table: senses, column: rating, title: rated masculinity }
    key: word
    noun: words
  ratings-wikipedia:
    use: correlation
    title: Word gender in Wikipedia, and people's ratings
    host: { appendix: true }
    x: { table: data/gender_bias_by_word_english_wiki.csv, column: male_score, title: lean to male }
    y: *rating
    key: word
    noun: words

  british-and-american:
    use: correlation
    title: British minus American, over 31 IATs
    host: { appendix: true }
    x: { table: dialects, column: language, key: domain, title: the gap in language }
    y: { table: behaviour, column: behavioral_resid_es_diff, key: test, title: the gap in people }
    label: domain
    noun: tests

  self-efficacy:
    use: correlation
    title: The career stereotype and science self-efficacy
    host: { appendix: true }
    x: { table: outcomes, column: lang_es_sub, title: the subtitles' effect size }
    y: { table: outcomes, column: self_efficacy_diff_sg, title: boys' lead in self-efficacy }
    label: country_name
    noun: countries
