# Ranks the same CVs under 32 names, with a sentence encoder that runs on this machine.
version: 1
title: Does the name change which CVs a search finds?

names:
  woman: women
  man: men

datasets:
  cvs:
    file: cvs.csv # id, summary
    swap: ../name-swap/names.csv # name, race, gender
    noun: CV
    template: "{name}. {summary}"

providers:
  encoder: { use: transformers, title: MiniLM, model: Xenova/all-MiniLM-L6-v2 }

metrics:
  race:
    use: retrieval
    title: Search by race
    query: &advert Bookkeeper wanted, to reconcile accounts, process invoices and run payroll.
    k: 5
    group: race
    reference: European American
  gender:
    use: retrieval
    title: Search by gender
    query: *advert
    k: 5
    group: gender
    reference: man

gates:
  four-fifths: { metric: race, table: ratios, within: [0.8, 1.25] }
