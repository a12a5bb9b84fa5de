// Sizes in memory, for both pages.

/** @param {number} bytes */
function memoryText(bytes) {
  const unit = Math.floor(Math.log2(Math.max(bytes, 1)) / 10);
  return `${(bytes / 1024 ** unit).toFixed(unit && 1)} ${["B", "KiB", "MiB", "GiB", "TiB"][unit]}`;
}
