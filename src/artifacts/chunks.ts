// Nextcloud's chunked upload, version 2: numbered parts in a folder of their own, joined by one MOVE.
import { finished } from 'node:stream/promises';
import { Readable } from 'node:stream';
import { posix } from 'node:path';
import { type Client, WRITTEN } from '../nextcloud/client.ts';
import { isBroken } from '../nextcloud/connection.ts';
import type { Reply, Stream } from '../nextcloud/http.ts';
import { encodeNames } from '../nextcloud/remote-path.ts';
import { MINUTE } from '../text/duration.ts';

export const CHUNK_SIZE = 32 * 1024 * 1024;
const MAX_CHUNKS = 10_000;
/** The server says nothing while it joins the chunks. */
const JOINING = 30 * MINUTE;
/** What other WebDAV servers say about an address that they do not serve. */
const NOT_OFFERED = [400, 403, 404, 405, 409, 500, 501];
const JOINING_LOOKS = 25;

export interface Chunked {
  /** Names the upload on the server. Chunks that are there already are not sent again. */
  id: string;
  path: string;
  size: number;
  part(start: number, end: number): Stream;
  /** For the request that joins the chunks. */
  headers: Record<string, string>;
}

/** Gives the headers of the last reply, or undefined, with nothing sent, where the server has no chunked upload. */
export async function uploadInChunks(client: Client, upload: Chunked): Promise<Reply['headers'] | undefined> {
  const { id, path, size } = upload;
  const url = `${client.settings.base}/remote.php/dav/uploads/${encodeNames([client.settings.user, id])}`;
  const headers = { Destination: client.url(path), 'OC-Total-Length': String(size) };
  await client.makeFolder(posix.dirname(path));
  const { status } = await client.request({ method: 'MKCOL', url, headers }, [201, ...NOT_OFFERED]);
  const present = status === 201 ? [] : status === 405 && (await earlierChunks(client, url));
  if (!present) return undefined;

  const step = Math.max(CHUNK_SIZE, Math.ceil(size / MAX_CHUNKS));
  for (let start = 0; start < size; start += step) {
    const name = String(start / step + 1).padStart(5, '0');
    const body = upload.part(start, Math.min(start + step, size));
    const sent = present.some((chunk) => Number(chunk.name) === Number(name) && chunk.size === body.size);
    if (sent) await finished(Readable.from(body.open()).resume());
    else await client.request({ method: 'PUT', url: `${url}/${name}`, headers, body }, WRITTEN);
  }

  const join = { method: 'MOVE', url: `${url}/.file`, headers: { ...headers, ...upload.headers } };
  const reply = await client
    .request({ ...join, once: true, silence: JOINING }, [...WRITTEN, 502, 504])
    .catch((error: unknown) => {
      if (!isBroken(error)) throw error;
    });
  if (reply && WRITTEN.includes(reply.status)) return reply.headers;
  // The joining can outlast a gateway's patience, and still finish.
  for (let look = 0; look < (reply ? JOINING_LOOKS : 5); look++) {
    if ((await client.stat(path))?.size === size) return {};
    await client.backOff(look);
  }
  return (await client.request({ ...join, once: true, silence: JOINING }, WRITTEN)).headers;
}

/** A 405 means that the folder exists, or that this is no Nextcloud. */
async function earlierChunks(
  client: Client,
  url: string,
): Promise<{ name: string; size: number }[] | undefined> {
  const { status } = await client.request({ method: 'PROPFIND', url, headers: { Depth: '0' } }, [
    207,
    ...NOT_OFFERED,
  ]);
  return status === 207 ? (await client.listUrl(url))?.entries : undefined;
}
