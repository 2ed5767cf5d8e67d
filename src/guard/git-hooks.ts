// The Node side of the git hooks. Each gives its exit code.
import { readFileSync, realpathSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { signalsOf } from '../agents/signals.ts';
import { type Board, openBoard, warningsOf } from '../board/board.ts';
import { Exit, type ExitCode } from '../failure.ts';
import { type Checkout, checkoutAt, requireCheckout } from '../git/checkout.ts';
import { headCommit } from '../git/head.ts';
import { commitField, differencesBetween, readCommit, stagedDifferences } from '../git/objects.ts';
import { typedPath } from '../git/paths.ts';
import { askGit } from '../git/run.ts';
import { settleCarry } from '../ledger/carries.ts';
import { printableLines } from '../text/printable.ts';
import { callingGit, messageOf } from './calling-git.ts';
import { checkCarries } from './carry.ts';
import { recordIntent, recordRefusal, requireInScope } from './enforce.ts';
import { type Judgement, type Proposal, judge } from './judge.ts';
import { type Attempt, describeRefusal, describeWarned } from './refusal.ts';

// These move HEAD to committed work. Git starts them only where that takes no uncommitted change along.
const BRINGS_COMMITTED_WORK =
  /^(merge|pull|cherry-pick|revert|rebase|am|reset|checkout|switch|fetch|branch|stash|bisect|clone|worktree)$/;
const FINISHES_A_STOP = /^(--cont|--resolved$|-r$)/;

function say(text: string): void {
  process.stderr.write(`${text}\n`);
}

function hookCheckout(): Checkout {
  const { GIT_DIR, GIT_INDEX_FILE, GIT_WORK_TREE } = process.env;
  // Git runs a hook at the root. With both variables, the root need not have a `.git`.
  if (GIT_DIR && GIT_WORK_TREE) return checkoutAt(realpathSync('.'), realpathSync(GIT_DIR));
  const checkout = requireCheckout('.');
  // Inherited from a hook of another repository, they say nothing of this one.
  if (GIT_INDEX_FILE && GIT_DIR && realpathSync(GIT_DIR) !== checkout.gitDir)
    delete process.env.GIT_INDEX_FILE;
  return checkout;
}

const typedIn = (checkout: Checkout): string => join(checkout.root, process.env.GIT_PREFIX ?? '');

/** `MAJORDOMUS_CARRY` has one path a line, from the folder where git was run or from the root. */
function carriedPaths(checkout: Checkout, inCommit: readonly { path: string }[]): string[] {
  const lines = process.env.MAJORDOMUS_CARRY?.split(/\r?\n/).filter(Boolean) ?? [];
  const paths = new Set(inCommit.map(({ path }) => path));
  return lines.map((line) => {
    const typed = resolve(typedIn(checkout), line).slice(checkout.root.length + 1);
    return !paths.has(typed) && paths.has(line) ? line : typedPath(checkout, typedIn(checkout), line);
  });
}

async function answer(board: Board, proposal: Proposal, attempt: () => Partial<Attempt>): Promise<Judgement> {
  const carry = carriedPaths(board.checkout, proposal.differences);
  const judgement = await judge(board, { ...proposal, carry });
  if (judgement.refused.length > 0) {
    say(describeRefusal(board, judgement.refused, { cwd: typedIn(board.checkout), carry, ...attempt() }));
    recordRefusal(board, judgement);
  } else {
    checkCarries(board.checkout, carry, [...judgement.paths, ...judgement.carried.map(({ path }) => path)]);
    requireInScope(board, judgement);
  }
  for (const warning of warningsOf(board)) say(`majordomus: warning: ${printableLines(warning)}`);
  return judgement;
}

/** The early answer, on the index that is about to be committed. */
export async function preCommit(): Promise<Judgement & { board: Board }> {
  const checkout = hookCheckout();
  const board = await openBoard(checkout, signalsOf());
  const head = headCommit(checkout);
  const index = process.env.GIT_INDEX_FILE && resolve(checkout.root, process.env.GIT_INDEX_FILE);
  const judged = index && index === process.env.MAJORDOMUS_JUDGED;
  const differences = judged ? [] : stagedDifferences(checkout, head, index || undefined);
  const git = callingGit();
  const amend = git?.command === 'commit' && git.args.includes('--amend') && !judged;
  const judgement = await answer(board, { head, differences, amend }, () => ({
    amend,
    message: git && messageOf(git),
  }));
  return { ...judgement, board };
}

function readUpdate(): { old: string; commit: string } {
  const [old = '', commit = ''] = readFileSync(0, 'utf8').trim().split(' ');
  return { old: /^0*$/.test(old) ? '' : old, commit };
}

/** The last word, on the finished commit, while git holds the ref's lock. */
export async function referenceTransaction(): Promise<ExitCode> {
  const { old, commit } = readUpdate();
  const git = callingGit();
  if (git && BRINGS_COMMITTED_WORK.test(git.command) && !git.args.some((word) => FINISHES_A_STOP.test(word)))
    return Exit.done;
  const checkout = hookCheckout();
  const board = await openBoard(checkout, signalsOf());
  // Plumbing need not name the old value.
  const head = old || headCommit(checkout);
  const { parents, differences } = readCommit(checkout, commit);
  const amend = (parents[0] ?? '') !== head;
  if (amend && askGit(checkout, ['rev-parse', `${head}^@`]) !== parents.join('\n')) return Exit.done;

  const proposal = {
    head,
    amend,
    differences: amend ? differencesBetween(checkout, head, commit) : differences,
  };
  const judgement = await answer(board, proposal, () => ({
    amend,
    message: commitField(checkout, commit, '%B'),
  }));
  if (judgement.refused.length > 0) return Exit.refused;
  if (judgement.warned.length > 0) say(`majordomus: warning: ${describeWarned(board, judgement.warned)}`);
  recordIntent(board, judgement, { commit }, git?.pid ?? process.ppid);
  return Exit.done;
}

export function landed(): ExitCode {
  settleCarry(hookCheckout(), readUpdate().commit, { landed: true });
  return Exit.done;
}
