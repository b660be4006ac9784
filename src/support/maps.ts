/** The map's value for `key`, made on first use. */
export function getOrCreate<K, V>(map: Map<K, V>, key: K, create: () => V): V {
  if (!map.has(key)) map.set(key, create());
  return map.get(key) as V;
}
