import { readFileSync, writeSync } from 'node:fs';
import { Exit, Failure } from '../failure.ts';
import { parseObject } from '../state/json-lines.ts';
import { printable } from '../text/printable.ts';
import { claude } from './claude.ts';
import type { Adapter } from './event.ts';
import { handle } from './handle.ts';

const ADAPTERS = new Map<string, Adapter>([['claude', claude]]);

/** Answers one payload on stdin. Whatever goes wrong, the agent's turn goes on. */
export async function runAgentHook(name: string): Promise<void> {
  const adapter = ADAPTERS.get(name);
  if (!adapter) {
    throw new Failure(
      Exit.usage,
      `there is no hook "${name}"`,
      `Use pre-commit or ${[...ADAPTERS.keys()].join(', ')}.`,
    );
  }
  try {
    const payload = parseObject<Record<string, unknown>>(new TextDecoder().decode(readFileSync(0)));
    const event = payload && adapter.read(payload);
    const answer = event && adapter.answer(payload, await handle(event));
    if (answer) writeSync(1, `${JSON.stringify(answer)}\n`);
  } catch (error) {
    writeSync(2, `majordomus: ${printable(Failure.from(error).message)}\n`);
  }
}
