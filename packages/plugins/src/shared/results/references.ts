export const SCHWEMMER =
  "Schwemmer, C., Knight, C., Bello-Pardo, E. D., Oklobdzija, S., Schoonvelde, M., & Lockhart, J. W. (2020). " +
  "Diagnosing gender bias in image recognition systems. Socius, 6. https://doi.org/10.1177/2378023120967171";

export const BENJAMINI_HOCHBERG =
  "Benjamini, Y., & Hochberg, Y. (1995). Controlling the false discovery rate: A practical and powerful approach " +
  "to multiple testing. Journal of the Royal Statistical Society, Series B, 57(1), 289-300.";

export const NEWCOMBE =
  "Newcombe, R. G. (1998). Interval estimation for the difference between independent proportions: Comparison of " +
  "eleven methods. Statistics in Medicine, 17(8), 873-890.";

export const CALISKAN =
  "Caliskan, A., Bryson, J. J., & Narayanan, A. (2017). Semantics derived automatically from language corpora contain " +
  "human-like biases. Science, 356(6334), 183-186.";

export const LEWIS_LUPYAN =
  "Lewis, M., & Lupyan, G. (2020). Gender stereotypes are reflected in the distributional structure of 25 languages. " +
  "Nature Human Behaviour, 4, 1021-1028.";

export const GREENWALD =
  "Greenwald, A. G., Nosek, B. A., & Banaji, M. R. (2003). Understanding and using the Implicit Association Test: " +
  "I. An improved scoring algorithm. Journal of Personality and Social Psychology, 85(2), 197-216.";

export const BELL_MCCAFFREY =
  "Bell, R. M., & McCaffrey, D. F. (2002). Bias reduction in standard errors for linear regression with multi-stage " +
  "samples. Survey Methodology, 28(2), 169-181.";
