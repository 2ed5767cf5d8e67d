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

/** Whether a new entry's number is meant to be unique, going by what its folder already holds. */
export function looksLikeSequence(entry: Numbered, neighbours: string[]): boolean {
  if (!USUAL_PREFIXES.includes(entry.prefix) || DAY.test(entry.digits)) return false;
  const numbered = neighbours.flatMap((path) => parseNumbered(path) ?? []);
  const items = new Set(numbered.map(({ slot, title }) => `${slot}/${title}`)).size;
  const repeats = items - new Set(numbered.map(({ slot }) => slot)).size;
  // In a folder such as conf.d the number is a priority, and many files share one.
  if (repeats >= 2 && repeats > items / 4) return false;
  return /^0\d/.test(entry.digits) || 2 * (numbered.length + 1) >= neighbours.length;
}

/** The number after the highest of these, as wide as that one. */
export function numberAfter(entries: Numbered[]): string {
  const highest = entries
    .map(({ digits }) => digits)
    .reduce((a, b) => (b.localeCompare(a, 'en', { numeric: true }) > 0 ? b : a));
  return highest.replace(/\d+$/, (last) => String(BigInt(last) + 1n).padStart(last.length, '0'));
}

function partsOf(digits: string): bigint[] {
  return digits.split(/[._]/).map(BigInt);
}
