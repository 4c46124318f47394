// Numbers and names as people read them.

const THREE_DECIMALS = { minimumFractionDigits: 3, maximumFractionDigits: 3 };

export const whole = (number) => Math.round(number).toLocaleString("en");

export const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

export const counted = (count, noun, plural = `${noun}s`) => `${whole(count)} ${count === 1 ? noun : plural}`;

export const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));

export function decimal(number) {
  const isTiny = number > 0 && number < 0.001;
  return number.toLocaleString("en", isTiny ? { maximumSignificantDigits: 2 } : THREE_DECIMALS);
}

export function size(bytes) {
  const power = Math.min(4, Math.floor(Math.log10(bytes || 1) / 3));
  return `${Number((bytes / 1000 ** power).toPrecision(3))} ${["B", "kB", "MB", "GB", "TB"][power]}`;
}
