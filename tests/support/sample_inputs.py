"""Model-written inputs for the stored systems, by file name."""

from support.paths import EXAMPLES


def examples(name, count):
    return (EXAMPLES / name).read_text("utf-8").splitlines()[:count]


def tokenized(lines):
    return [f"{line.lower()[:-1].strip()} {line[-1]}" for line in lines]


BROWN = "布朗 昨天 深夜 从 上海 到达 了 北京 。"
INPUTS = {
    "plain": [*examples("test.fr", 6), "", "  ", "JULIE A UN LIVRE", "« L’homme » (Zoé) dort…"],
    "paragraphs": [
        "Je dois travailler. Il regarde le film.  Est-ce que Paul veut venir ?",
        "M. Dupont a 2 livres. Voir https://example.org/a.b?c=1. Elle est là !",
    ],
    "literals": [
        "Paul a 2 livres.",
        "Marie a 3 lettres.",  # The corpus spells this number out.
        "Il a 1 000 livres et 1,5 table à 10:30.",
        "Elle regarde www.example.org avec kim@example.org.",
        "{user} ne veut pas %s ni %(n)d $PATH.",
        "Julie a 7 livres et 7 tables.",
        "Paul a des chats et 2 tables.",
        "Julie a bidule.",  # The best rule for "bidule" makes up a placeholder.
    ],
    "placeholder": ["Nous vendons machin ici."],  # Every rule for "machin" makes one up.
    "corrections": [
        "Je vois le quokka.",
        "Je  vois le quokka .",
        "Pierre a vu le vélo.",  # Both layers of updates correct this.
        "Il aime filmnotre.",
        "Je dois travailler. Je vois le quokka. Pierre a vu le vélo.",
        "Le quokka est dans la cuisine.",
    ],
    "compounds": [
        "Il regarde notrefilm.",
        "Elle a une portevoiture.",
        "Je vois le livre-film et les professeurs.",
        "Paul a 3 valisestables.",
    ],
    "terms": [
        "Il regarde le film.",  # The free search obeys the glossary.
        "Julie a un livre.",  # The free search does not.
        "Livre de Marie.",
        "Il regarde le film et le film.",
        "Notre professeur a 2 portevoiture dans la vieille maison.",
        "Je vois le quokka.",  # The correction lacks the term's translation.
        "Pierre a vu le vélo.",  # The correction has it.
        "Il aime Yahoo! Mail. Elle a un livre.",
    ],
    "terms.tsv": [
        "film\tfilm",
        "livre\ttome",
        "vieille maison\tOld Manor",
        "quokka\tquokka",
        "vélo\tbike",
        "Marie",
        "Yahoo! Mail",
        "chat\tcat",
        "北京\tPeking",
    ],
    "book": ["Julie a un livre."],
    "book.tsv": ["livre\tbook"],
    # These lines have more than 200 words and one sentence each.
    "long": [", ".join(line[:-1].lower() for line in examples("test.fr", 34)) + " et 3 livres."],
    "long.tok": [" ".join(tokenized(examples("test.fr", 34)))],
    "lattices": [
        "((('il',-0.1,1),('elle',-0.4,1),),(('regarde',0,1),),(('le',-0.2,1),('*EPS*',-1,1),"
        "('notrefilm',-0.3,2),),(('film',0,1),('livre',-0.1,1),),(('.',0,1),),)",
        "",
    ],
    "mixed": ["Il ne regarde pas notrefilm.", "", "Marie a 3 portevoiture. Je vois le quokka."],
    "tokens": [*tokenized(examples("test.fr", 5)), "", "Zoé a 3 portemaison . il a un livre ."],
    "short": ["julie a un livre ."],
    "dev.fr": examples("dev.fr", 12),
    "dev.en": examples("dev.en", 12),
    "dev.tok.fr": tokenized(examples("dev.fr", 12)),
    "dev.tok.en": tokenized(examples("dev.en", 12)),
    "brown": [BROWN, "她 昨天 中午 到达 了 上海 。", "", "布朗 到达 。"],
    "brown.plf": [
        "((('布朗',-1,1),('她',-0.5,1),),(('昨天',0,1),),(('中午',0,1),),(('到达',0,1),),"
        "(('了',0,1),),(('北京',-0.2,1),('上海',-0.3,1),),(('。',0,1),),)"
    ],
    "brown.weights": ["LogProb 1", "LanguageModel 0.5", "LatticeCost_0 1"],
    # This grammar needs glue and pass-through rules, and has a cycle of unary rules.
    "cats.grammar": [
        "[X] ||| le ||| the ||| Cost=0.1 ||| 0-0",
        "[X] ||| chat ||| cat ||| Cost=0.7 ||| 0-0",
        "[X] ||| chat ||| dog ||| Cost=0.3 ||| 0-0",
        "[X] ||| livre ||| book ||| Cost=0.2 ||| 0-0",
        "[X] ||| [X,1] vert ||| green [X,1] ||| Cost=0.4 Swap=1 ||| 1-0",
        "[X] ||| [X,1] de [X,2] ||| [X,2] 's [X,1] ||| Cost=0.5 Swap=1 ||| 1-1",
        "[Y] ||| [X,1] ||| [X,1] ||| Cost=1.3",
        "[X] ||| [Y,1] ||| [Y,1] ||| Cost=1.7",
    ],
    "cats.weights": ["Cost -1", "Swap 0.25", "LanguageModel 1", "PassThrough -5", "Glue -0.1"],
    "cats": ["le chat vert", "le livre de Zoé 12", ""],
    "cats.fr": ["le chat vert", "le livre de le chat", "le livre vert de le chat vert"],
    "cats.en": ["the green cat", "the cat 's book", "the green cat 's green book"],
}
