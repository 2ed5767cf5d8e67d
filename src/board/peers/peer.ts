import { FORMAT, type JournalRecord, type Profile, type Sighting, isSighting } from './records.ts';

/** What a journal's records add up to. */
export interface Memory extends Profile {
  sightings: Sighting[];
  /** Its latest commits, oldest first. */
  commits: string[];
  told: string[];
}

export interface Peer extends Memory {
  name: string;
  live: boolean;
  /** Its last command or hook. */
  activeAt: number;
  /** How many records its journal has; Infinity if it is damaged. */
  journalLength: number;
}

export const REMEMBERED = 200;

function blankProfile(name: string): Profile {
  return {
    asked: name,
    kind: 'named',
    sessions: [],
    processes: [],
    terminal: null,
    tty: null,
    watched: false,
    checkouts: {},
    intent: '',
    scope: [],
    strict: false,
    ttl: null,
    leftAt: null,
  };
}

export function recall(name: string, records: readonly JournalRecord[]): Memory {
  const memory: Memory = { ...blankProfile(name), sightings: [], commits: [], told: [] };
  const settled = new Map<string, number>();
  for (const record of records) {
    if (isSighting(record)) memory.sightings.push(record);
    else if (record.t === 'peer') Object.assign(memory, record);
    else if (record.t === 'committed') memory.commits.push(record.commit);
    else if (record.t === 'told') memory.told.push(record.what);
    else if (record.t === 'settled') {
      for (const path of record.paths) settled.set(`${record.checkout}\0${path}`, record.at);
    }
  }
  if (settled.size === 0) return memory;
  const current = ({ checkout, path, at }: Sighting): boolean =>
    at > (settled.get(`${checkout}\0${path}`) ?? 0);
  return { ...memory, sightings: memory.sightings.filter(current) };
}

/** The fewest records that mean the same. Fields and kinds of record that we do not know are kept. */
export function condense(name: string, records: readonly JournalRecord[]): JournalRecord[] {
  const { sightings, commits, told, ...profile } = recall(name, records);
  const known = ['peer', 'settled', 'committed', 'told'];
  return [
    { ...profile, t: 'peer', v: FORMAT },
    ...sightings,
    ...commits.slice(-REMEMBERED).map((commit) => ({ t: 'committed' as const, commit })),
    ...told.slice(-REMEMBERED).map((what) => ({ t: 'told' as const, what })),
    ...records.filter((record) => !isSighting(record) && !known.includes(record.t)),
  ];
}

/** The root of the checkout where a peer worked last. */
export function currentCheckout(peer: Profile): string {
  return Object.keys(peer.checkouts).at(-1) ?? '';
}
