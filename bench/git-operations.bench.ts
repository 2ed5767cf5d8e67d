// What our hooks cost git commands that make no commit of anyone's uncommitted work, with a peer on the board.
import { delimiter } from 'node:path';
import { aliceHolds } from '../test/support/installation.ts';
import { type Terminal, repository } from '../test/support/sandbox.ts';
import { tool } from '../test/support/tools.ts';
import { benchSandbox, race, report } from './support/measure.ts';

interface Operation {
  rounds: number;
  /** Not timed, and run with no hooks. */
  before: string;
  args: string[];
}

const OPERATIONS: Record<string, Operation> = {
  'rebase of 100 commits': { rounds: 3, before: 'git switch -qC work topic', args: ['rebase', '-q', 'main'] },
  'fetch of 1,000 new refs': {
    rounds: 3,
    before: 'rm -rf .git/refs/remotes .git/logs/refs/remotes',
    args: ['fetch', '-q', '../repo', 'refs/many/*:refs/remotes/origin/*'],
  },
  switch: { rounds: 21, before: 'git switch -q main', args: ['switch', '-q', 'topic'] },
};
const NO_HOOKS = {
  GIT_CONFIG_COUNT: '1',
  GIT_CONFIG_KEY_0: 'core.hooksPath',
  GIT_CONFIG_VALUE_0: '/dev/null',
};

function history(place: Terminal) {
  const repo = repository(undefined, place);
  repo
    .sh(
      `set -e
      git switch -qc topic
      for n in $(seq 100); do echo $n >file-$n; git add .; git commit -qm $n; done
      git switch -q main; echo more >>README.md; git commit -qam More
      seq 1000 | sed 's|.*|create refs/many/& HEAD|' | git update-ref --stdin; git pack-refs --all
      for copy in ours empty none; do git clone -q . ../$copy; git -C ../$copy branch -q topic origin/topic; done`,
    )
    .exits(0);
  const [ours, empty, none] = ['ours', 'empty', 'none'].map((name) => place.in(name));
  ours.majordomus('init').exits(0);
  aliceHolds(ours);
  for (const hook of ['pre-commit', 'reference-transaction'])
    empty.write(`.git/hooks/${hook}`, '#!/bin/sh\nexit 0\n', 0o755);
  return { ours, empty, none };
}

for (const folders of [[], [tool('git/bin')]]) {
  const place = benchSandbox();
  const { ours, empty, none } = history(place.with({ PATH: [...folders, place.env.PATH].join(delimiter) }));
  console.log(ours.git('version'));
  for (const [name, { rounds, before, args }] of Object.entries(OPERATIONS)) {
    const on = (repo: Terminal) => ({
      before: () => repo.with(NO_HOOKS).sh(before).exits(0),
      run: () => repo.git(...args),
    });
    const times = await race(rounds, { ours: on(ours), empty: on(empty), none: on(none) }, 0);
    report(name, times.ours, 'hooks that exit 0', times.empty, 1.5);
    report(name, times.ours, 'no hooks', times.none);
  }
}
