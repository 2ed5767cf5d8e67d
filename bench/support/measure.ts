import { sandbox } from '../../test/support/sandbox.ts';

/** `run` is timed; `before` is not. */
type Contender = { before?: () => unknown; run: () => unknown };

/** A sandbox that lasts until the benchmark exits. */
export function benchSandbox() {
  return sandbox((cleanup) => process.on('exit', cleanup));
}

/** Median milliseconds of each contender. They take turns, so that the machine's moods hit all alike. */
export async function race<Name extends string>(
  rounds: number,
  contenders: Record<Name, Contender>,
  warmUps = 1,
) {
  const entries = Object.entries<Contender>(contenders).map(([name, work]) => ({
    name,
    work,
    times: [] as number[],
  }));
  for (let round = -warmUps; round < rounds; round++) {
    for (const { work, times } of round % 2 ? entries.toReversed() : entries) {
      await work.before?.();
      const started = performance.now();
      await work.run();
      if (round >= 0) times.push(performance.now() - started);
    }
  }
  const medians = entries.map(({ name, times }) => [name, times.sort((a, b) => a - b)[times.length >> 1]]);
  return Object.fromEntries(medians) as Record<Name, number>;
}

/** Prints ours as a ratio of the other's figure, and whether it is at most `goal`. */
export function report(
  work: string,
  ours: number,
  beside: string,
  theirs: number,
  goal?: number,
  unit = 'ms',
) {
  const ratio = ours / theirs;
  const verdict = goal === undefined ? '' : `, goal ${goal}: ${ratio <= goal ? 'met' : 'MISSED'}`;
  console.log(
    `${work}: ${ours.toFixed(1)} ${unit} | ${beside}: ${theirs.toFixed(1)} ${unit} | ${ratio.toFixed(2)}x${verdict}`,
  );
}
