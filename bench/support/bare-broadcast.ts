// The yardstick of fan-out: ws alone, which checks and stores nothing and sends each message to everyone.
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';

const server = new WebSocketServer({ host: '127.0.0.1', port: 0 }, () =>
  console.log(`http://127.0.0.1:${(server.address() as AddressInfo).port}`),
);
server.on('connection', (socket) =>
  socket.on('message', (data) => {
    for (const client of server.clients) client.send(data, { binary: false });
  }),
);
