// Where the provider keeps its clients, sessions and grants, so that they outlast a change of key.

import type { Adapter, AdapterPayload } from "oidc-provider";

const tables = new Map<string, Map<string, AdapterPayload>>();

/** The records of one kind. None expires, since a test is soon over. */
export function recordsOf(kind: string): Adapter {
  const table = tables.get(kind) ?? new Map<string, AdapterPayload>();
  tables.set(kind, table);
  return {
    upsert: async (id, record) => void table.set(id, record),
    destroy: async (id) => void table.delete(id),
    find: async (id) => table.get(id),
    findByUid: async (uid) => [...table.values()].find((record) => record.uid === uid),
    findByUserCode: async (code) => [...table.values()].find((record) => record.userCode === code),
    async consume(id) {
      table.set(id, { ...table.get(id), consumed: Math.floor(Date.now() / 1000) });
    },
    async revokeByGrantId(grantId) {
      for (const [id, record] of table) {
        if (record.grantId === grantId) {
          table.delete(id);
        }
      }
    },
  };
}
