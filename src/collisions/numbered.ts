/** A file or folder whose name starts with a number: `adr/0063-queues.md`, `db/V1.2__users.sql`. */
export interface Numbered {
  path: string;
  folder: string;
  /** The letters before the number, in lower case. */
  prefix: string;
  /** As written. */
  digits: string;
  /** Equal for the entries of one sequence. */
  series: string;
  /** Equal for the entries of one sequence that have the same number. */
  slot: string;
  title: string;
  extension: string;
}

const NAME = /^(?:([a-z]+)[-_]?)?(\d+(?:[._]\d+)+(?=__)|\d+)[-_ ]+([^.]+)(.*)$/is;
const DATED = /^\d{4}[-_]\d\d[-_]\d\d/;
const DAY = /^(19|20)\d\d(0[1-9]|1[0-2])[0-3]\d$/;
const USUAL_PREFIXES = ['', 'v', 'adr', 'rfc'];

export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function parseNumbered(path: string): Numbered | undefined {
  const name = path.slice(path.lastIndexOf('/') + 1);
  const [, letters = '', digits, title = '', extension = ''] = NAME.exec(name) ?? [];
  if (digits === undefined || DATED.test(name)) return undefined;
  const [folder, prefix] = [folderOf(path), letters.toLowerCase()];
  const series = `${folder}/${prefix}`;
  return {
    path,
    folder,
    prefix,
    digits,
    series,
    slot: `${series}/${partsOf(digits).join('.')}`,
    title,
    extension,
  };
}

/** The numbered entries along a path. Some tools give each migration a folder. */
export function numberedAlong(path: string): Numbered[] {
  return [...path.matchAll(/\/|$/g)].flatMap(({ index }) => parseNumbered(path.slice(0, index)) ?? []);
}

/** `7_users.up.sql` and `7_users.down.sql` are one item, and so are `7-queues.md` and `7-queues-flow.png`. */
export function sameItem(a: Numbered, b: Numbered): boolean {
  const related = a.title.startsWith(b.title) || b.title.startsWith(a.title);
  return a.slot === b.slot && (a.title === b.title || (related && a.extension !== b.extension));
}

/** Tells from what a folder already holds whether the number of a new entry is meant to be unique. */
export function sequenceTest(neighbours: string[]): (entry: Numbered) => boolean {
  const numbered = neighbours.flatMap((path) => parseNumbered(path) ?? []);
  const items = new Set(numbered.map(({ slot, title }) => `${slot}/${title}`)).size;
  const repeats = items - new Set(numbered.map(({ slot }) => slot)).size;
  // In a folder such as conf.d the number is a priority, and many files share one.
  if (repeats >= 2 && repeats > items / 4) return () => false;
  const mostlyNumbered = 2 * (numbered.length + 1) >= neighbours.length;
  return ({ prefix, digits }) =>
    USUAL_PREFIXES.includes(prefix) && !DAY.test(digits) && (mostlyNumbered || /^0\d/.test(digits));
}

export function higher(a: string, b: string): string {
  return b.localeCompare(a, 'en', { numeric: true }) > 0 ? b : a;
}

/** The next number, written as wide as this one. */
export function numberAfter(digits: string): string {
  return digits.replace(/\d+$/, (last) => String(BigInt(last) + 1n).padStart(last.length, '0'));
}

function partsOf(digits: string): bigint[] {
  return digits.split(/[._]/).map(BigInt);
}
