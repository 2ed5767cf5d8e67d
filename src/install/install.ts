import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Checkout } from '../git/checkout.ts';
import { packageRoot } from '../package.ts';
import { listFolder } from '../state/files.ts';
import { type SettingsTarget, isCommitted, placeAgentHooks, settingsTargets } from './agent-hooks.ts';
import type { PlacedHooks } from './git-hooks.ts';
import { allCheckouts, placeEverywhere } from './mend.ts';
import { type InstallRecord, addOnce, emptyRecord, installFolder, readRecord, saveRecord } from './record.ts';
import { withEntries } from './settings-file.ts';
import { writeIfChanged } from './write.ts';

export interface Installed {
  changed: boolean;
  gitHooks: PlacedHooks[];
  settings: (SettingsTarget & { changed: boolean })[];
  /** Committed files, which only `--shared` may change. */
  skipped: SettingsTarget[];
}

/** What the hooks need in the repository's state, by file name: the shell, where the program is, and a spare copy. */
export function launcherFiles(): Map<string, Buffer> {
  const [scripts, bundle] = [join(packageRoot, 'hooks'), join(packageRoot, 'dist', 'hook.cjs')];
  return new Map([
    ['hook.cjs', readFileSync(bundle)],
    ['paths', Buffer.from(`${process.execPath}\n${bundle}\n`)],
    ...listFolder(scripts).map((name) => [name, readFileSync(join(scripts, name))] as const),
  ]);
}

/** Installs the git hooks and these agents' hooks. It changes nothing if a settings file cannot take them. */
export function install(checkout: Checkout, agents: InstallRecord['agents']): Installed {
  const checkouts = allCheckouts(checkout);
  const targets = settingsTargets(checkouts, agents);
  const skipped = targets.filter(isCommitted);
  const writable = targets.filter((target) => !skipped.includes(target));
  for (const { file, client } of writable) withEntries(file, client);

  const record = readRecord(checkout) ?? emptyRecord();
  for (const [name, audiences] of Object.entries(agents)) {
    for (const audience of audiences) addOnce((record.agents[name] ??= []), audience);
  }
  const copied = [...launcherFiles()].map(([name, data]) =>
    writeIfChanged(join(installFolder(checkout), name), data),
  );
  try {
    const gitHooks = placeEverywhere(checkouts, record);
    const settings = writable.map((target) => ({ ...target, changed: placeAgentHooks(target, record) }));
    const changed = copied.includes(true) || [...gitHooks, ...settings].some((part) => part.changed);
    return { changed, gitHooks, settings, skipped };
  } finally {
    saveRecord(checkout, record);
  }
}
