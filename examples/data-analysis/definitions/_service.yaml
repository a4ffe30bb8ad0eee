database: sqlite:${SALES_FILE}
