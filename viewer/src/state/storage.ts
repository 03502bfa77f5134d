// Trackers and CI servers show attached pages in a sandbox, where touching the storage throws.
function lasting(): Pick<Storage, "getItem" | "setItem"> {
  try {
    return localStorage;
  } catch {
    const items = new Map<string, string>();
    return {
      getItem: (key) => items.get(key) ?? null,
      setItem: (key, text) => items.set(key, text),
    };
  }
}

export const storage = lasting();
