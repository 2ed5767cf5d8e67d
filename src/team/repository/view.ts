/** The repository's peer board and ledger, as the page shows them. */
export interface RepositoryView {
  name: string;
  complete: boolean;
  warnings: string[];
  /** The other machines that were heard from, or null where no board is synced. */
  machines: string[] | null;
  peers: PeerView[];
  overlaps: OverlapView[];
  unheld: string[];
  /** The latest events, newest first. */
  ledger: LedgerView[];
}

export interface PeerView {
  name: string;
  /** `name@machine` for a peer of another clone. Overlaps and mentions use it. */
  address: string;
  live: boolean;
  machine: string;
  checkout: string;
  branch: string | null;
  intent: string | null;
  scope: string[];
  paths: { path: string; evidence: string }[];
  /** What a dead peer left uncommitted. */
  leftovers: string[];
}

export interface OverlapView {
  /** A path that several peers hold, or a place that their scopes and holds share. */
  kind: 'hold' | 'scope';
  path: string;
  peers: string[];
}

export interface LedgerView {
  ts: string;
  event: string;
  by: string;
  from?: string;
  path: string;
  commit?: string;
  branch?: string | null;
  machine?: string;
}
