// Real git operations that run a hook and change nothing.
import type { Checkout } from './checkout.ts';
import { type GitResult, git, tryGit } from './run.ts';

/** Prepares a new ref and gives it up. */
export function abortedTransaction(checkout: Checkout, env: NodeJS.ProcessEnv): GitResult {
  // Every repository has the empty tree, even one with no commit.
  const tree = git(checkout, ['hash-object', '-t', 'tree', '--stdin'], { input: '' });
  const input = `start\ncreate refs/majordomus-probe-${process.pid} ${tree}\nprepare\nabort\n`;
  return tryGit(checkout, ['update-ref', '--stdin'], { input, env });
}

export function runPreCommit(checkout: Checkout, env: NodeJS.ProcessEnv): GitResult {
  return tryGit(checkout, ['hook', 'run', 'pre-commit'], { input: '', env });
}

export function gitVersion(checkout: Checkout): string {
  return /\d+\.\d+(?:\.\d+)?/.exec(git(checkout, ['version']))?.[0] ?? '0.0';
}
