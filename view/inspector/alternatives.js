// The system's n-best list, with each translation's differences from the first marked.

import { isShown } from "./derivation.js";
import { byId, fill, make, phrase } from "./dom.js";
import { signed } from "./numbers.js";
import { update, watch } from "./state.js";

const TAGS = { kept: "span", added: "ins", removed: "del" };

const choose = (rank) => isShown("rank", "picture", "wanted") && update({ rank, drawn: false });

watch(["shown"], ({ shown }) => {
  const listed = shown?.svg ? shown.alternatives : [];
  const best = listed.findIndex(({ gap }) => gap === 0);
  const line = ({ edits, gap }, rank) => {
    const isDrawn = rank === shown.request.rank && !shown.request.wanted;
    return make("button.choice.alternative",
      { ariaPressed: String(isDrawn), data: { key: rank }, onclick: () => choose(rank) },
      make("span.number.quiet", String(rank + 1)),
      phrase(edits.map(({ kind, words }) => make(TAGS[kind], words.join(" ")))),
      make("span.number", gap === null ? "stored" : rank === best ? "best" : signed(gap)));
  };
  fill(byId("alternatives"), listed.map(line));
});
