import { readFileSync, writeSync } from 'node:fs';
import type { ProcessId } from '../board/peers/process.ts';
import { Exit, Failure } from '../failure.ts';
import { parseObject } from '../state/json-lines.ts';
import { printable } from '../text/printable.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { cursor, cursorThroughClaude } from './cursor.ts';
import type { Adapter, Fields } from './event.ts';
import { gemini } from './gemini.ts';
import { handle } from './handle.ts';
import { neutral } from './neutral.ts';
import { isOursToAnswer } from './served.ts';

const ADAPTERS = new Map<string, Adapter>(Object.entries({ claude, codex, gemini, cursor, event: neutral }));

/** Answers one payload on stdin. Whatever goes wrong, the agent's turn goes on. */
export async function runAgentHook(name: string): Promise<void> {
  const named = ADAPTERS.get(name);
  if (!named) {
    throw new Failure(
      Exit.usage,
      `there is no hook "${name}"`,
      `Use pre-commit or ${[...ADAPTERS.keys()].join(', ')}.`,
    );
  }
  try {
    const payload = parseObject<Fields>(new TextDecoder().decode(readFileSync(0)));
    if (!payload && named.strict) throw new Failure(Exit.usage, 'the event on stdin must be one JSON object');
    const adapter = named === claude && payload?.cursor_version ? cursorThroughClaude : named;
    const answer = payload && (await answerHook(adapter, payload));
    if (answer) writeSync(1, `${JSON.stringify(answer)}\n`);
  } catch (error) {
    if (named.strict) throw error;
    writeSync(2, `majordomus: ${printable(Failure.from(error).message)}\n`);
  }
}

export async function answerHook(
  adapter: Adapter,
  payload: Fields,
  server?: ProcessId,
): Promise<object | undefined> {
  const event = adapter.read(payload);
  if (!event || !isOursToAnswer(event)) return undefined;
  // Gemini's shell switches git's hooks off for a client that is started in it too.
  if (event.kind === 'before-shell' && process.env.GEMINI_CLI) event.gitHooksOff = true;
  return adapter.answer(payload, await handle({ ...event, server }));
}
