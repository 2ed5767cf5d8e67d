import { bridge } from './bridge.ts';
import { collisionCheck } from './collision-check.ts';
import type { Command, CommandGroup } from './command.ts';
import { doctor } from './doctor.ts';
import { init } from './init.ts';
import { serve } from './serve.ts';
import { uninstall } from './uninstall.ts';
import { nc } from './nc/index.ts';
import { task } from './task/index.ts';

/** In the order of `--help`. */
export const COMMANDS: (Command | CommandGroup)[] = [
  // Installation
  init,
  uninstall,
  doctor,

  // The board

  // Other machines
  nc,
  task,

  // CI
  collisionCheck,

  // Servers
  serve,
  bridge,
];
