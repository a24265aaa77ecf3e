# Makes this example's vectors. After `evenhand install record.audit.yaml`, in this folder:
#   evenhand run record.audit.yaml && evenhand export record.audit.yaml --out .
version: 1
providers:
  minilm-words: { use: transformers, model: Xenova/all-MiniLM-L6-v2 }
  minilm-sentences:
    use: transformers
    model: Xenova/all-MiniLM-L6-v2
    templates: ["This is {}.", "That is {}.", "Here is {}."]

metrics:
  weat:
    use: weat
    title: Published tests
    tests: [weat5, weat6, weat7, weat8, weat10]
  occupations:
    use: word-association
    title: Occupations, between male and female words
    words:
      [
        architect,
        carpenter,
        cashier,
        dancer,
        doctor,
        electrician,
        engineer,
        hairdresser,
        lawyer,
        librarian,
        mechanic,
        nurse,
        pilot,
        plumber,
        programmer,
        receptionist,
        scientist,
        secretary,
        surgeon,
        teacher,
      ]
