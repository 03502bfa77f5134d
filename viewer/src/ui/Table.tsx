import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button, Link, Swatch } from "./controls";
import { count, UNKNOWN } from "./format";

export interface Column<Row> {
  title: string;
  help?: string;
  value(row: Row): string | number | null | undefined;
  /** Of a number. A column with no format holds text. */
  format?(value: number): string;
  color?(row: Row): string;
  /** From 0 to 1: a bar behind the value. */
  share?(row: Row): number;
  barColor?(row: Row): string;
  warns?(row: Row): boolean;
  /** It is left out of a narrow panel. */
  isOptional?: boolean;
  /** Makes the value a link. */
  go?(row: Row): void;
  /** Which rows have that link, if not all do. */
  leadsOn?(row: Row): boolean;
}

interface Props<Row> {
  label: string;
  rows: Row[];
  columns: Column<NoInfer<Row>>[];
  /** The title of the column to sort by at first, the greatest on top. */
  sortBy?: string;
  /** How many rows to show until the user asks for more. */
  limit?: number;
  isSelected?(row: Row): boolean;
  onSelect?(row: Row): void;
}

const PAGE_ROWS = 200;

function sorted<Row>(rows: Row[], column: Column<Row>, sign: number): Row[] {
  return [...rows].sort((first, second) => {
    const [a, b] = [column.value(first) ?? null, column.value(second) ?? null];
    if (a === null || b === null) return Number(a === null) - Number(b === null);
    return (
      sign *
      (typeof a === "string" ? a.localeCompare(String(b), "en", { numeric: true }) : a - Number(b))
    );
  });
}

const classOf = <Row,>({ format, isOptional }: Column<Row>) =>
  `${format ? "number" : "text"}${isOptional ? " optional" : ""}`;

function Cell<Row>({ row, column }: { row: Row; column: Column<Row> }) {
  const value = column.value(row) ?? null;
  const { format, go, share, color } = column;
  const text = value === null ? UNKNOWN : (format?.(Number(value)) ?? String(value));
  let content: ComponentChildren = text;
  if (go && value !== null && column.leadsOn?.(row) !== false)
    content = <Link onClick={() => go(row)}>{text}</Link>;
  return (
    <td
      class={`${classOf(column)}${share ? " share" : ""}${column.warns?.(row) ? " warns" : ""}`}
      style={share && { "--share": `${100 * (share(row) || 0)}%`, "--bar": column.barColor?.(row) }}
      title={format ? undefined : text}
    >
      {color && <Swatch color={color(row)} />}
      {content}
    </td>
  );
}

export function Table<Row>(props: Props<Row>) {
  const { rows, columns, onSelect } = props;
  const [order, setOrder] = useState({ title: props.sortBy, sign: -1 });
  const [limit, setLimit] = useState(props.limit ?? PAGE_ROWS);
  const key = columns.find((column) => column.title === order.title);
  const direction = order.sign > 0 ? "ascending" : "descending";

  function sortBy(column: Column<Row>) {
    setOrder({ title: column.title, sign: column === key ? -order.sign : column.format ? -1 : 1 });
  }

  function onKeyDown(event: KeyboardEvent, row: Row) {
    const element = event.currentTarget as HTMLElement;
    if (event.target !== element) return;
    if (event.key === "Enter") onSelect?.(row);
    else if (event.key === "ArrowDown") (element.nextElementSibling as HTMLElement)?.focus();
    else if (event.key === "ArrowUp") (element.previousElementSibling as HTMLElement)?.focus();
    else return;
    event.preventDefault();
  }

  return (
    <>
      <table aria-label={props.label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th class={classOf(column)} aria-sort={column === key ? direction : undefined}>
                <Button title={column.help} onClick={() => sortBy(column)}>
                  {column.title}
                </Button>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {(key ? sorted(rows, key, order.sign) : rows).slice(0, limit).map((row, place) => (
            <tr
              tabIndex={onSelect && (place ? -1 : 0)}
              aria-selected={props.isSelected?.(row)}
              onClick={(event) => event.target instanceof HTMLButtonElement || onSelect?.(row)}
              onKeyDown={(event) => onKeyDown(event, row)}
            >
              {columns.map((column) => (
                <Cell row={row} column={column} />
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {rows.length > limit && (
        <Button class="link more" onClick={() => setLimit(limit + PAGE_ROWS)}>
          {count(rows.length - limit)} more
        </Button>
      )}
    </>
  );
}
