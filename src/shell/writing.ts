import type { Arg } from './step.ts';

/** What one step may write. */
export type Writing = 'nothing' | 'own' | Targets;

export interface Targets {
  files: { arg: Arg; tree: boolean; sure: boolean }[];
  /** It writes these and nothing else. */
  only: boolean;
}

export const ANYTHING: Targets = { files: [], only: false };

export function exactly(args: readonly Arg[], tree = false): Targets {
  return { files: args.map((arg) => ({ arg, tree, sure: true })), only: true };
}

export function perhaps(args: readonly Arg[]): Targets {
  return { files: args.map((arg) => ({ arg, tree: false, sure: false })), only: false };
}

export function together(...all: Targets[]): Targets {
  return { files: all.flatMap(({ files }) => files), only: all.every(({ only }) => only) };
}
