import { dirname, join } from 'node:path';
import { type Checkout, checkoutRootedAt } from '../git/checkout.ts';
import { listFolder, readText } from '../state/files.ts';
import { isCommitted, placeAgentHooks, settingsTargets } from './agent-hooks.ts';
import { type PlacedHooks, placeGitHooks } from './git-hooks.ts';
import { type InstallRecord, readRecord, saveRecord, stampOf } from './record.ts';

/** This checkout, then the repository's others. */
export function allCheckouts(checkout: Checkout): Checkout[] {
  const linked = join(checkout.commonDir, 'worktrees');
  const dotGits = listFolder(linked).map((name) => readText(join(linked, name, 'gitdir'))?.trimEnd() ?? '');
  const others = [checkout.commonDir, ...dotGits].flatMap(
    (dotGit) => checkoutRootedAt(dirname(dotGit)) ?? [],
  );
  return [
    checkout,
    ...others.filter((each) => each.commonDir === checkout.commonDir && each.root !== checkout.root),
  ];
}

/** Places the git hooks for every worktree, and notes how things stand, so that `mendHooks` can tell a change. */
export function placeEverywhere(checkouts: Checkout[], record: InstallRecord): PlacedHooks[] {
  const placed = checkouts.map((checkout) => placeGitHooks(checkout, record));
  const files = [
    ...checkouts.map(({ commonDir }) => join(commonDir, 'worktrees')),
    ...placed.flatMap(({ dependsOn }) => dependsOn),
  ];
  record.stamps = Object.fromEntries([...new Set(files)].sort().map((file) => [file, stampOf(file)]));
  record.roots = checkouts.map(({ root }) => root).sort();
  return placed;
}

/**
 * Puts back what a hook manager has overwritten, and covers new worktrees. It costs a few stats while all is well,
 * and does nothing where `init` was not run. It never throws: `doctor` reports what cannot be mended.
 */
export function mendHooks(checkout: Checkout): void {
  try {
    const record = readRecord(checkout);
    if (!record) return;
    const { roots, stamps } = record;
    const unchanged = Object.entries(stamps).every(([file, stamp]) => stampOf(file) === stamp);
    if (unchanged && roots.includes(checkout.root)) return;
    const checkouts = allCheckouts(checkout);
    placeEverywhere(checkouts, record);
    const added = checkouts.filter(({ root }) => !roots.includes(root));
    try {
      for (const target of settingsTargets(added, record.agents)) {
        if (target.audience === 'local' && !isCommitted(target)) placeAgentHooks(target, record);
      }
    } finally {
      saveRecord(checkout, record);
    }
  } catch {
    // A sandbox keeps hooks and config read-only, and the caller's own work must go on.
  }
}
