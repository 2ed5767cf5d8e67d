import { resolve } from 'node:path';
import type { Checkout } from './checkout.ts';
import { askGit, fieldsOf, git, tryGit } from './run.ts';

/** The config files of a repository that git can be told to write. */
export type OwnScope = 'local' | 'worktree';

export interface Setting {
  /** `system`, `global`, `local` or `worktree`. */
  scope: string;
  file: string;
  /** In lower case, but for a subsection. */
  key: string;
  value: string;
}

/** What git's config files say, the weakest first. `-c` and its variables, which pass, are left out. */
export function storedSettings(checkout: Checkout): Setting[] {
  return allSettings(checkout).filter(({ scope }) => scope !== 'command');
}

export function allSettings(checkout: Checkout): Setting[] {
  const fields = fieldsOf(git(checkout, ['config', '--list', '-z', '--show-scope', '--show-origin']));
  const settings: Setting[] = [];
  for (let at = 0; at < fields.length; at += 3) {
    const [scope = '', origin = '', entry = ''] = fields.slice(at, at + 3);
    const [key = '', ...lines] = entry.split('\n');
    settings.push({ scope, file: resolve(checkout.root, origin.slice(5)), key, value: lines.join('\n') });
  }
  return settings;
}

/** Sets a key, or with undefined removes it. */
export function storeSetting(checkout: Checkout, scope: OwnScope, key: string, value?: string): void {
  if (value === undefined) tryGit(checkout, ['config', `--${scope}`, '--unset-all', key]);
  else git(checkout, ['config', `--${scope}`, '--replace-all', key, value]);
}

/** A path from the config, with `~` and `%(prefix)` spelled out. */
export function expandPath(checkout: Checkout, value: string): string {
  if (!/^[~%]/.test(value)) return value;
  return git(checkout, ['-c', `majordomus.path=${value}`, 'config', '--type=path', 'majordomus.path']);
}

export function isIgnored(checkout: Checkout, path: string): boolean {
  return askGit(checkout, ['check-ignore', '-q', '--', `./${path}`]) !== undefined;
}

/** The value that counts, for a key in lower case. */
export function settingOf(settings: readonly Setting[], key: string): string | undefined {
  return settings.findLast((setting) => setting.key === key)?.value;
}

export function isSwitchedOn(settings: readonly Setting[], key: string): boolean {
  return !/^(false|no|off|0)$/i.test(settingOf(settings, key) ?? 'false');
}
