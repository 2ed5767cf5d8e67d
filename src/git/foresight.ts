// Questions that tell what a git command would touch, without running it. None takes a lock.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { readText } from '../state/files.ts';
import type { Checkout } from './checkout.ts';
import { currentBranch } from './head.ts';
import { parseRaw } from './objects.ts';
import { askGit, fieldsOf } from './run.ts';
import type { Version } from './version.ts';

/** How a dirty path differs. A conflict counts as staged. */
export interface PathState {
  staged: boolean;
  unstaged: boolean;
  untracked: boolean;
  /** HEAD does not have it. */
  added: boolean;
}

function listing(checkout: Checkout, cwd: string, args: string[]): string[] {
  return fieldsOf(askGit(checkout, ['--no-optional-locks', '-C', cwd, ...args]) ?? '');
}

/** The dirty paths that these pathspecs, typed in `cwd`, match. */
export function statesOf(checkout: Checkout, cwd: string, pathspecs: string[]): Map<string, PathState> {
  const status = ['status', '--porcelain', '-z', '-uall', '--no-renames', '--ignore-submodules=dirty'];
  const states = new Map<string, PathState>();
  for (const entry of listing(checkout, cwd, [...status, '--', ...pathspecs])) {
    const [code, path] = [entry.slice(0, 2), entry.slice(3).replace(/\/$/, '')];
    // After `git rm --cached` a path is listed twice.
    const staged = states.has(path) || !/^[ ?]/.test(code);
    const added = !states.has(path) && /^(A[^A]|[ U]A|DU|\?\?)/.test(code);
    states.set(path, { staged, added, unstaged: !/U|AA|DD|.[ ?]/.test(code), untracked: code === '??' });
  }
  return states;
}

/** The object that a revision names. `-` is the branch before this one. */
export function objectOf(checkout: Checkout, revision: string): string | undefined {
  const name = revision === '-' ? '@{-1}' : revision;
  return askGit(checkout, ['rev-parse', '-q', '--verify', '--end-of-options', `${name}^{tree}`]);
}

/** Every file of a revision, or undefined if there is no such revision yet. */
export function filesOf(checkout: Checkout, revision: string): Set<string> | undefined {
  const tree = objectOf(checkout, revision);
  return tree
    ? new Set(listing(checkout, checkout.root, ['ls-tree', '-r', '-z', '--name-only', tree]))
    : undefined;
}

export function tracksAny(checkout: Checkout, cwd: string, pathspec: string): boolean {
  return listing(checkout, cwd, ['ls-files', '-z', '--', pathspec]).length > 0;
}

export function isRemoteBranch(checkout: Checkout, name: string): boolean {
  return !!askGit(checkout, ['for-each-ref', '--count=1', `refs/remotes/*/${name}`]);
}

/** The folders below `cwd` that have no tracked file. */
export function untrackedFolders(checkout: Checkout, cwd: string): string[] {
  return listing(checkout, cwd, ['ls-files', '-z', '--full-name', '-o', '--directory', '--exclude-standard'])
    .filter((path) => path.endsWith('/'))
    .map((path) => path.slice(0, -1));
}

/** The untracked files that these ignore patterns match. */
export function untrackedMatching(checkout: Checkout, patterns: string[]): string[] {
  const excludes = patterns.map((pattern) => `--exclude=${pattern}`);
  return patterns.length > 0
    ? listing(checkout, checkout.root, ['ls-files', '-z', '-o', '-i', ...excludes])
    : [];
}

export function settingOf(checkout: Checkout, key: string): string | undefined {
  return askGit(checkout, ['config', '--get', '--', key]);
}

const MARKERS: Record<string, string[]> = {
  merge: ['MERGE_HEAD'],
  'cherry-pick': ['CHERRY_PICK_HEAD', 'sequencer'],
  revert: ['REVERT_HEAD', 'sequencer'],
  rebase: ['rebase-merge', 'rebase-apply/rebasing'],
  am: ['rebase-apply/applying'],
};

export function isUnderWay(checkout: Checkout, operation: string): boolean {
  return MARKERS[operation]?.some((marker) => existsSync(join(checkout.gitDir, marker))) ?? false;
}

/** The branch that is checked out, or that a rebase will return to. */
export function homeBranch(checkout: Checkout): string | undefined {
  const rebased = ['rebase-merge', 'rebase-apply'].map((folder) =>
    readText(join(checkout.gitDir, folder, 'head-name')),
  );
  return /^refs\/heads\/(.+)/.exec(rebased.join(''))?.[1] ?? currentBranch(checkout);
}

/** The stack of stashes, newest first. All worktrees share it. */
export function stashCommits(checkout: Checkout): string[] {
  return listing(checkout, checkout.root, ['stash', 'list', '-z', '--format=%H']);
}

/** The version of each path that a stash changes. */
export function stashedVersions(checkout: Checkout, stash: string): Map<string, Version> {
  const show = ['stash', 'show', '--include-untracked', '--raw', '-z', '--no-abbrev', '--no-renames', stash];
  return new Map(parseRaw(listing(checkout, checkout.root, show)).map(({ path, staged }) => [path, staged]));
}

const LISTINGS: Record<string, RegExp> = {
  branch: /^--show-current$/,
  diff: /^--(name-only|cached|staged|relative|no-renames|diff-filter=\w+)?$|^-z$|^[^-]/,
  'ls-files': /^/,
  'rev-parse': /^--(show-toplevel|abbrev-ref)$|^HEAD$/,
  status: /^--(porcelain|short)$|^-(s|z|uall|uno)$/,
};

/** The output of a git command that someone else typed, if it is one that only lists names. */
export function listedByGit(
  checkout: Checkout,
  cwd: string,
  verb: string,
  args: string[],
): string | undefined {
  const allowed = Object.hasOwn(LISTINGS, verb) && args.every((arg) => LISTINGS[verb]?.test(arg));
  if (!allowed || (verb === 'diff' && !args.includes('--name-only'))) return undefined;
  const quietly = ['--no-optional-locks', '-c', 'diff.autoRefreshIndex=false'];
  return askGit(checkout, [...quietly, '-C', cwd, verb, ...args]);
}

/** The commits, newest first, that no branch or tag would reach after a reset to `target`. */
export function commitsDroppedBy(checkout: Checkout, target: string): string[] {
  const branch = currentBranch(checkout);
  const kept = [...(branch ? [`--exclude=${branch}`] : []), '--branches', '--remotes', '--tags'];
  const found = askGit(checkout, ['rev-list', 'HEAD', '--not', ...kept, '--end-of-options', target, '--']);
  return found ? found.split('\n') : [];
}
