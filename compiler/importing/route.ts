/** What names, filters and toolsets go by. */
export interface Route {
  /** Such as `GET /pets/{id}`. Unlike the id, it is always there and unique. */
  key: string;
  method: string;
  path: string;
  id: string;
  tags: string[];
}
