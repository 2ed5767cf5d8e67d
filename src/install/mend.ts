import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../git/checkout.ts';
import { allCheckouts } from '../git/worktrees.ts';
import { type SettingsTarget, isCommitted, placeAgentHooks, settingsTargets } from './agent-hooks.ts';
import { type PlacedHooks, placeGitHooks } from './git-hooks.ts';
import { recordedProgram, refreshLauncher } from './launcher.ts';
import { serveWorktree } from './mcp.ts';
import { type InstallRecord, readRecord, saveRecord, stampOf } from './record.ts';

/** Places the git hooks for every worktree, and notes how things stand, so that `mendHooks` can tell a change. */
export function placeEverywhere(checkouts: [Checkout, ...Checkout[]], record: InstallRecord): PlacedHooks[] {
  const place = (): PlacedHooks[] => checkouts.map((checkout) => placeGitHooks(checkout, record));
  const stamp = (files: string[]): InstallRecord['stamps'] =>
    Object.fromEntries([...new Set(files)].sort().map((file) => [file, stampOf(file)]));
  const before = stamp(Object.keys(record.stamps));
  const placed = place();
  record.roots = checkouts.map(({ root }) => root).sort();
  record.stamps = stamp([
    join(checkouts[0].commonDir, 'worktrees'),
    ...Object.values(recordedProgram(checkouts[0]) ?? {}),
    ...localTargets(checkouts, record).map(({ file }) => file),
    ...placed.flatMap(({ dependsOn }) => dependsOn),
  ]);
  // A hook manager may have been at work meanwhile, and the stamps must not vouch for what we have not seen.
  if (Object.entries(record.stamps).some(([file, now]) => before[file] !== now)) place();
  return placed;
}

function localTargets(checkouts: Checkout[], record: InstallRecord): SettingsTarget[] {
  return settingsTargets(checkouts, record.agents).filter(({ audience }) => audience === 'local');
}

/**
 * Puts back what a hook manager has overwritten, and covers new worktrees. It costs a few stats while all is well,
 * and does nothing where `init` was not run. It never throws: `doctor` reports what cannot be mended.
 */
export function mendHooks(checkout: Checkout): void {
  quietly(() => {
    const record = readRecord(checkout);
    // Some clients hide the user's git config from their commands, and with it the hooks that we forward to.
    if (!record || record.globalConfig !== process.env.GIT_CONFIG_GLOBAL) return;
    const { roots, stamps } = record;
    const unchanged = Object.entries(stamps).every(([file, stamp]) => stampOf(file) === stamp);
    if (unchanged && roots.includes(checkout.root)) return;
    const checkouts = allCheckouts(checkout);
    refreshLauncher(checkout);
    // Entries that someone took out of a file stay out.
    for (const target of localTargets(checkouts, record)) {
      const wanted = !roots.includes(target.checkout.root) || !existsSync(target.file);
      if (wanted && !isCommitted(target)) quietly(() => placeAgentHooks(target, record));
    }
    for (const each of checkouts)
      if (record.mcp && !roots.includes(each.root)) quietly(() => serveWorktree(each, record));
    placeEverywhere(checkouts, record);
    saveRecord(checkout, record);
  });
}

function quietly(mend: () => unknown): void {
  try {
    mend();
  } catch {
    // A sandbox keeps hooks and config read-only, and the caller's own work must go on.
  }
}
