import { sidecarOf, writeSidecar } from '../artifacts/sidecar.ts';
import { bytesSource } from '../artifacts/source.ts';
import { stage } from '../artifacts/stage.ts';
import { Exit, Failure } from '../failure.ts';
import type { Client } from '../nextcloud/client.ts';
import { MAX_TASK_BYTES, newTaskName, queuePath } from './layout.ts';

export interface Sent {
  task: string;
  to: string;
  path: string;
  sha256: string;
  /** The agent had no inbox until now, so its name may be mistyped. */
  newInbox: boolean;
}

/** Puts these bytes in an agent's inbox, whole or not at all. `title` becomes the end of the task's name. */
export async function sendTask(client: Client, to: string, title: string, content: Buffer): Promise<Sent> {
  if (content.length === 0 || content.length > MAX_TASK_BYTES)
    throw new Failure(Exit.usage, `the task is ${content.length ? 'larger than 10 MB' : 'empty'}`);
  const task = newTaskName(title);
  const path = queuePath(to, 'inbox', task);
  const { path: staged, sha256, madeParents } = await stage(client, path, bytesSource(content));
  try {
    await writeSidecar(client, path, sha256);
  } catch (error) {
    await Promise.all([client.discard(staged), client.discard(sidecarOf(path))]);
    throw error;
  }
  const moved = await client.move(staged, path).catch((error: unknown) => {
    const { code, message } = Failure.from(error);
    throw new Failure(
      code,
      message,
      `Before you send it again, look for ${task} in "majordomus task list --done".`,
    );
  });
  if (!moved) throw new Failure(Exit.internal, `${path} exists already`, 'Send it again.');
  return { task, to, path, sha256, newInbox: madeParents };
}
