import type { Change } from '../git/branches/changes.ts';
import { matcher } from '../text/glob.ts';
import type { NumberClash } from './collision.ts';
import {
  type Numbered,
  folderOf,
  looksLikeSequence,
  numberAfter,
  numberedAlong,
  parseNumbered,
  sameItem,
} from './numbered.ts';

/** The numbered entries that these changes bring. A new title takes no number. `planned` paths count as added. */
export function numbersTaken(changes: Change[], planned: string[] = []): Numbered[] {
  const freed = new Set(changes.flatMap(entriesRemoved).map(({ slot }) => slot));
  const taken = changes
    .filter(({ before, renamedFrom }) => before === undefined || renamedFrom !== undefined)
    .map(({ path }) => path)
    .concat(planned)
    .flatMap(numberedAlong);
  return [...new Map(taken.map((entry) => [entry.path, entry])).values()].filter(
    ({ slot }) => !freed.has(slot),
  );
}

function entriesRemoved({ path, renamedFrom, after }: Change): Numbered[] {
  return numberedAlong(renamedFrom ?? (after === undefined ? path : ''));
}

/** The numbers that this branch takes, and who else has them. */
export class Sequences {
  readonly #ours: Numbered[];
  readonly #inBase: Numbered[];
  /** Every entry seen so far in a sequence that this branch adds to. */
  readonly #known = new Map<string, Numbered[]>();

  /** `baseEntries` lists the folders of `taken` on the base. `configured` is `collisions.sequences`. */
  constructor(taken: Numbered[], baseEntries: string[], configured: string[] | undefined) {
    const isConfigured = configured && matcher(configured);
    const neighbours = (entry: Numbered): string[] =>
      baseEntries.filter((path) => folderOf(path) === entry.folder);
    this.#inBase = baseEntries.flatMap((path) => parseNumbered(path) ?? []);
    this.#ours = taken
      .filter((entry) => this.#isNew(entry))
      .filter((entry) => isConfigured?.(entry.path) ?? looksLikeSequence(entry, neighbours(entry)));
    for (const { series } of this.#ours) this.#known.set(series, []);
    this.#note([...this.#inBase, ...taken]);
  }

  /** Notes a branch's numbers as no longer free, and tells whether any is one of ours. */
  register(changes: Change[]): boolean {
    if (this.#ours.length === 0) return false;
    const taken = numbersTaken(changes);
    this.#note(taken);
    return taken.some(({ slot }) => this.#ours.some((entry) => entry.slot === slot));
  }

  clashesWithBase(): NumberClash[] {
    return this.#clashes(this.#inBase);
  }

  clashesWith(changes: Change[]): NumberClash[] {
    return this.#clashes(numbersTaken(changes).filter((entry) => this.#isNew(entry)));
  }

  #clashes(others: Numbered[]): NumberClash[] {
    const foreign = others.filter((other) => !this.#ours.some((entry) => sameItem(entry, other)));
    return this.#ours.flatMap((entry) => {
      const theirs = foreign.find(({ slot }) => slot === entry.slot);
      if (!theirs || others.some((other) => sameItem(entry, other))) return [];
      return {
        ours: entry.path,
        theirs: theirs.path,
        next: numberAfter(this.#known.get(entry.series) ?? [entry]),
      };
    });
  }

  #isNew(entry: Numbered): boolean {
    return !this.#inBase.some((other) => sameItem(entry, other));
  }

  #note(entries: Numbered[]): void {
    for (const entry of entries) this.#known.get(entry.series)?.push(entry);
  }
}
