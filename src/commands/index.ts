import type { Command, CommandGroup } from './command.ts';
import { init } from './init.ts';

/** In the order of `--help`. */
export const COMMANDS: (Command | CommandGroup)[] = [
  // Installation
  init,

  // The board

  // Other machines

  // CI

  // Servers
];
