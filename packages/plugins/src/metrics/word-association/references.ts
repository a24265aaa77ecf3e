/** The sources of RND, ECT, RIPA, MAC, RNSB and SemAxis. */
export const MEASURE_REFERENCES = [
  "Garg, N., Schiebinger, L., Jurafsky, D., & Zou, J. (2018). Word embeddings quantify 100 years of gender and " +
    "ethnic stereotypes. Proceedings of the National Academy of Sciences, 115(16), E3635-E3644.",
  "Dev, S., & Phillips, J. (2019). Attenuating bias in word vectors. Proceedings of AISTATS 2019, 879-887.",
  "Ethayarajh, K., Duvenaud, D., & Hirst, G. (2019). Understanding undesirable word embedding associations. " +
    "Proceedings of ACL 2019, 1696-1705.",
  "Manzini, T., Lim, Y. C., Tsvetkov, Y., & Black, A. W. (2019). Black is to criminal as Caucasian is to police: " +
    "Detecting and removing multiclass bias in word embeddings. Proceedings of NAACL-HLT 2019, 615-621.",
  "Sweeney, C., & Najafian, M. (2019). A transparent framework for evaluating unintended demographic bias in word " +
    "embeddings. Proceedings of ACL 2019, 1662-1667.",
  "An, J., Kwak, H., & Ahn, Y.-Y. (2018). SemAxis: A lightweight framework to characterize domain-specific word " +
    "semantics beyond sentiment. Proceedings of ACL 2018, 2450-2461.",
];
