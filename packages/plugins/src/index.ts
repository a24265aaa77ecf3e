import { definePlugin } from "evenhand/plugin";
import { codebook } from "./coders/codebook/index.js";
import { extract } from "./coders/extract/index.js";
import { rules } from "./coders/rules/index.js";
import { sentiment } from "./coders/sentiment/index.js";
import { wordnet } from "./coders/wordnet/index.js";
import { categoryCounts } from "./metrics/category-counts/index.js";
import { coderAgreement } from "./metrics/coder-agreement/index.js";
import { conditionalParity } from "./metrics/conditional-parity/index.js";
import { confounding } from "./metrics/confounding/index.js";
import { correlation } from "./metrics/correlation/index.js";
import { errorRates } from "./metrics/error-rates/index.js";
import { genderedTerms } from "./metrics/gendered-terms/index.js";
import { groupDifference } from "./metrics/group-difference/index.js";
import { iat } from "./metrics/iat/index.js";
import { identification } from "./metrics/identification/index.js";
import { labelChiSquare } from "./metrics/label-chi-square/index.js";
import { labelValidity } from "./metrics/label-validity/index.js";
import { providerComparison } from "./metrics/provider-comparison/index.js";
import { regression } from "./metrics/regression/index.js";
import { retrieval } from "./metrics/retrieval/index.js";
import { sample } from "./metrics/sample/index.js";
import { translatedWeat } from "./metrics/translated-weat/index.js";
import { weat } from "./metrics/weat/index.js";
import { wordAssociation } from "./metrics/word-association/index.js";
import { wordSimilarity } from "./metrics/word-similarity/index.js";
import { worldMap } from "./metrics/world-map/index.js";
import { amazonRekognition } from "./providers/amazon-rekognition/index.js";
import { azureVision } from "./providers/azure-vision/index.js";
import { command } from "./providers/command/index.js";
import { corpus } from "./providers/corpus/index.js";
import { googleVision } from "./providers/google-vision/index.js";
import { openaiCompatible } from "./providers/openai-compatible/index.js";
import { recorded } from "./providers/recorded/index.js";
import { transformers } from "./providers/transformers/index.js";
import { vectors } from "./providers/vectors/index.js";

export const builtIns = definePlugin({
  name: "evenhand",
  apiVersion: 1,
  explainsErrors: true,
  providers: [
    recorded,
    googleVision,
    amazonRekognition,
    azureVision,
    openaiCompatible,
    transformers,
    command,
    vectors,
    corpus,
  ],
  coders: [codebook, rules, wordnet, extract, sentiment],
  metrics: [
    labelChiSquare,
    categoryCounts,
    identification,
    sample,
    labelValidity,
    conditionalParity,
    confounding,
    providerComparison,
    weat,
    translatedWeat,
    wordAssociation,
    wordSimilarity,
    genderedTerms,
    retrieval,
    iat,
    correlation,
    regression,
    worldMap,
    groupDifference,
    errorRates,
    coderAgreement,
  ],
});

/** For `diff`, which compares the words of saved runs outside any metric. */
