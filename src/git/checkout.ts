import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { Exit, Failure } from '../failure.ts';
import { ifPresent, readText } from '../state/files.ts';

/** One work tree of a repository. All paths are absolute and free of symlinks. */
export interface Checkout {
  root: string;
  gitDir: string;
  /** What the repository's worktrees share. */
  commonDir: string;
  /** Where majordomus keeps everything. */
  stateDir: string;
}

export function checkoutAt(root: string, gitDir: string): Checkout {
  const pointer = `${gitDir}/commondir`;
  const commonDir = existsSync(pointer) ? resolve(gitDir, readText(pointer)?.trimEnd() ?? '.') : gitDir;
  return { root, gitDir, commonDir, stateDir: join(commonDir, 'majordomus') };
}

/** The checkout whose root is exactly this folder. */
export function checkoutRootedAt(root: string): Checkout | undefined {
  const dotGit = join(root, '.git');
  const entry = ifPresent(() => statSync(dotGit, { throwIfNoEntry: false }));
  if (!entry) return undefined;
  const target = entry.isDirectory() ? dotGit : /^gitdir: (.*?)\r?\n?$/s.exec(readText(dotGit) ?? '')?.[1];
  const gitDir = target && resolve(root, target);
  return gitDir && existsSync(join(gitDir, 'HEAD'))
    ? checkoutAt(root, realpathSync.native(gitDir))
    : undefined;
}

/** The checkout around a folder, which need not exist yet. It starts no git, since every hook needs it. */
export function findCheckout(folder: string): Checkout | undefined {
  for (let current = realFolder(folder); ; current = dirname(current)) {
    const checkout = checkoutRootedAt(current);
    if (checkout) return checkout;
    const bare = ['HEAD', 'objects', 'refs'].every((name) => existsSync(join(current, name)));
    if (bare || dirname(current) === current) return undefined;
  }
}

export function isSubmodule({ gitDir, commonDir }: Checkout): boolean {
  return gitDir === commonDir && /[\\/]modules[\\/]/.test(gitDir) && !gitDir.endsWith('.git');
}

export function requireCheckout(folder: string): Checkout {
  const checkout = findCheckout(folder);
  if (checkout) return checkout;
  throw new Failure(
    Exit.unavailable,
    `${folder} is not in a git repository with a work tree`,
    'Run this inside a checkout, or name one with -C DIR.',
  );
}

/** An absolute path with the symlinks resolved in as much of it as exists. */
export function realFolder(folder: string): string {
  const absolute = resolve(folder);
  const parent = dirname(absolute);
  return (
    ifPresent(() => realpathSync.native(absolute)) ??
    (parent === absolute ? absolute : join(realFolder(parent), absolute.slice(parent.length)))
  );
}
