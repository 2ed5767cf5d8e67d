import { type Overview, overview } from '../board/overview.ts';
import { exchange } from './exchange.ts';
import type { Visit } from './visit.ts';

export async function context(here: Visit, typed: readonly string[]): Promise<Overview> {
  const places = typed.length > 0 ? here.paths(typed) : undefined;
  await exchange(here);
  return overview(here.board, places);
}
