// Reads the user's files. They stay in the browser, and are sent a few lines at a time.

const MAX_BYTES = 2 << 20;
const MAX_LINES = 5000;
// Under the server's limit for a request, with room for the settings.
const REQUEST_BYTES = 48 << 10;
const BATCH_LINES = 16;
const SAMPLE_LINES = 200;

const bytes = (value) => new Blob([JSON.stringify(value)]).size;

export const LIMITS = `Plain text with a sentence on each line: up to ${MAX_LINES.toLocaleString("en")} lines and ${MAX_BYTES >> 20} MiB a file.`;

export async function readTestSet(sourceFile, referenceFiles) {
  const [sources, ...references] = await Promise.all([sourceFile, ...referenceFiles].map(readLines));
  const odd = references.findIndex(({ length }) => length !== sources.length);
  if (odd >= 0) {
    throw new Error(`${sourceFile.name} has ${sources.length} lines but ${referenceFiles[odd].name} has ` +
      `${references[odd].length}. Give files that match line for line.`);
  }
  const lines = sources.map((source, at) => ({ source, references: references.map((own) => own[at]) }));
  const long = lines.findIndex((line) => bytes(line) > REQUEST_BYTES);
  if (long >= 0) throw new Error(`${sourceFile.name}:${long + 1}: the line or its references are too long. Split it.`);
  return { name: sourceFile.name, lines };
}

export async function readLines(file) {
  if (file.size > MAX_BYTES) throw new Error(`${file.name} is too large. ${LIMITS}`);
  const text = decoded(new Uint8Array(await file.arrayBuffer()));
  if (text === null || text.includes("\0")) throw new Error(`${file.name} is not UTF-8 text. Save it as that.`);
  if (!text.trim()) throw new Error(`${file.name} is empty. Give a sentence on each line.`);
  const lines = text.split(text.includes("\n") ? /\r?\n/ : "\r");
  if (!lines.at(-1)) lines.pop();
  if (lines.length > MAX_LINES) throw new Error(`${file.name} has ${lines.length} lines. ${LIMITS}`);
  return lines;
}

/** Windows marks its UTF-16 in the first two bytes. */
function decoded(content) {
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[content.slice(0, 2)] ?? "utf-8";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(content);
  } catch {
    return null;
  }
}

/** The lines from `start` that one request can hold. */
export function batch(lines, start) {
  const taken = lines.slice(start, start + BATCH_LINES);
  while (taken.length > 1 && bytes(taken) > REQUEST_BYTES) taken.pop();
  return taken;
}

/** Evenly spaced lines that one request can hold. */
export function sample(lines) {
  for (let step = Math.ceil(lines.length / SAMPLE_LINES); ; step++) {
    const taken = lines.filter((_, at) => at % step === 0);
    if (taken.length < 2 || bytes(taken) <= REQUEST_BYTES) return taken;
  }
}
