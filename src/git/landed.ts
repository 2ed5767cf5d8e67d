import type { Checkout } from './checkout.ts';
import { askGit } from './run.ts';

function reflog(checkout: Checkout): { commit: string; parent: string; at: number }[] {
  const args = [
    'log',
    '-g',
    '-n',
    '1000',
    '--no-show-signature',
    '--date=unix',
    '--format=%H %gd %P',
    'HEAD',
    '--',
  ];
  return (askGit(checkout, args)?.split('\n') ?? []).map((line) => {
    const [commit = '', entry = '', parent = ''] = line.split(' ');
    return { commit, parent, at: Number(/\d+/.exec(entry)?.[0]) * 1000 };
  });
}

/** Whether a ref was ever moved to this commit, even if it has been amended or reset away since. */
export function hasLanded(checkout: Checkout, commit: string): boolean {
  const onARef = askGit(checkout, ['rev-list', '-1', commit, '--not', '--all']) === '';
  return onARef || reflog(checkout).some((entry) => entry.commit === commit);
}

/** The first commit that HEAD got on top of `parent` since a time. */
export function childInReflog(checkout: Checkout, parent: string, since: number): string | undefined {
  return reflog(checkout).findLast((entry) => entry.parent === parent && entry.at >= since - 1000)?.commit;
}
