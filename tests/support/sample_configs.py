"""One small model-written system, in each peer decoder's convention."""

import math

LN10 = math.log(10)
FILES = {
    "g.cdec": "[X] ||| chat ||| cat ||| -1 ||| 0-0\n"
    "[X] ||| [X,1] noir ||| black [1] ||| -2 Swap=1\n",
    "g.joshua": "[X] ||| chat ||| cat ||| 1 ||| 0-0\n"
    "[X] ||| [X,1] noir ||| black [X,1] ||| 2 Swap=1\n",
    "g.moses": f"chat [X] ||| cat [X] ||| {math.exp(-1)} ||| 0-0\n"
    f"[X][X] noir [X] ||| black [X][X] [X] ||| {math.exp(-2)} ||| 0-1 ||| ||| Swap 1\n",
    "glue.moses": "<s> [X] ||| <s> [S] ||| 1 ||| 0-0\n"
    "[X][S] </s> [X] ||| [X][S] </s> [S] ||| 1 ||| 0-0 1-1\n"
    f"[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| {math.e} ||| 0-0 1-1\n",
    "lm": "\\data\\\nngram 1=5\nngram 2=1\n\n\\1-grams:\n-99\t<s>\n-1\t</s>\n-3\t<unk>\n"
    "-0.5\tcat\n-0.25\tblack\n\n\\2-grams:\n-0.125\tblack cat\n\n\\end\\\n",
    "weights": "PhraseModel_0 1\nLanguageModel 1\nPassThrough -100\n",
}
CONFIGS = {
    "cdec": "formalism=scfg\ngrammar=g.cdec\nweights=weights\nadd_pass_through_rules=true\n"
    "feature_function=KLanguageModel lm\nfeature_function=WordPenalty\n",
    "joshua": "tm = thrax -owner pt -maxspan 12 -path g.joshua\n"
    "feature-function = LanguageModel -lm_type kenlm -lm_order 2 -lm_file lm\n"
    "feature-function = OOVPenalty\nfeature-function = WordPenalty\n"
    "tm_pt_0 1\nlm_0 1\nOOVPenalty 1\n",
    "moses": "[search-algorithm]\n3\n[mapping]\n0 T 0\n1 T 1\n[max-chart-span]\n20\n1000\n"
    "[feature]\nUnknownWordPenalty\nWordPenalty\nPhrasePenalty\n"
    "PhraseDictionaryMemory name=TM num-features=1 path=g.moses input-factor=0 output-factor=0\n"
    "PhraseDictionaryMemory name=Glue num-features=1 path=glue.moses\n"
    "KENLM name=LM0 factor=0 path=lm order=2\n"
    f"[weight]\nWordPenalty0= 0\nPhrasePenalty0= 0\nTM= 1\nGlue= 0\nLM0= {1 / LN10}\n",
}
