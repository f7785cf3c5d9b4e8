//! Stats, samples, keys and joins, and the built-in sample.

use vouch_query::{Cardinality, ColumnRef, Value};

use crate::fixture::{Folder, joins, limits, rows};

#[test]
fn stats_describe_each_column() {
    let folder = Folder::with("t.csv", "id,k,n,none\n1,b,1,\n2,a,2,\n3,b,,\n4,ccc,9,\n");
    let catalog = folder.open("t.csv").profile(&["t".into()], &limits()).unwrap();
    let table = &catalog.tables[0];
    let [_, k, n, none] = [0, 1, 2, 3].map(|at| table.columns[at].stats.clone().unwrap());
    assert_eq!(k.common, [("b".into(), 2), ("a".into(), 1), ("ccc".into(), 1)]);
    assert_eq!((k.mean_length, k.sampled), (Some(1.5), false));
    assert_eq!(
        (n.missing, n.distinct, n.min, n.max, n.mean, n.median),
        (1, 3, 1.into(), 9.into(), Some(4.0), Some(2.0))
    );
    assert_eq!((none.missing, none.min), (4, Value::Null));
    assert_eq!(table.keys, [["id"]]);
}

#[test]
fn a_large_table_is_sampled_evenly_and_repeatably_with_exact_ranges() {
    let folder = Folder::new();
    folder.write_parquet("data/sales.parquet", "SELECT range AS n, range % 3 AS shop_id FROM range(300000)");
    folder.write("data/shops.csv", "id,size\n0,0\n1,10\n2,20\n");
    let database = folder.open("data");
    let catalog = database.profile(&["sales".into()], &limits()).unwrap();
    let stats = catalog.tables[0].columns[0].stats.clone().unwrap();
    assert_eq!((catalog.tables[0].row_count, stats.min, stats.max), (Some(300_000), 0.into(), 299_999.into()));
    assert!(
        stats.sampled && stats.rows.abs_diff(100_000) < 2_000 && (stats.median.unwrap() - 150_000.0).abs() < 3_000.0
    );

    let own = database.frame("sales", &[], &limits()).unwrap();
    let joined = database.frame("sales", &[ColumnRef::new("shops", "size")], &limits()).unwrap();
    assert!(joined.columns[..2] == own.columns[..]);
    let number = |column: usize, row| joined.columns[column].value(row).as_f64().unwrap();
    assert!((0..joined.rows).all(|row| number(2, row) == 10.0 * number(1, row)));
}

#[test]
fn a_table_of_long_texts_is_profiled_from_fewer_rows() {
    let folder = Folder::new();
    folder.write_parquet("t.parquet", "SELECT repeat('word ', 4000) AS text FROM range(5000)");
    let frame = folder.open("t.parquet").frame("t", &[], &limits()).unwrap();
    assert!(frame.table_rows == 5_000 && (1_400..1_800).contains(&frame.rows), "{}", frame.rows);
}

#[test]
fn joins_are_inferred_from_names_and_values_and_no_others() {
    let folder = Folder::with("customers.csv", "id,region\n1,N\n2,S\n3,N\n");
    folder.write("products.csv", "sku,size\nP1,1\nP2,2\n");
    folder.write("depots.csv", "tag,size\nAAA,1\nBBB,2\nCCC,3\n");
    folder.write("stores.csv", "store_id,size\n1,1\n2,2\n");
    folder.write("invoices.csv", "order_id,due\n2,5\n3,5\n");
    let orders = "order_id,billing_customer_id,sku,origin,store_id,quantity\n1,1,P1,AAA,7,1\n2,1,P2,BBB,8,2\n3,2,P1,CCC,1,1\n4,3,P1,AAA,9,3\n";
    folder.write("orders.csv", orders);
    folder.write("orders_copy.csv", orders);
    let database = folder.open("");
    let names: Vec<_> =
        database.catalog().tables.iter().map(|table| table.name.clone()).filter(|name| name != "orders_copy").collect();
    let catalog = database.profile(&names, &limits()).unwrap();
    let expected = [
        "invoices.order_id>orders.order_id",
        "orders.billing_customer_id>customers.id",
        "orders.origin>depots.tag",
        "orders.sku>products.sku",
    ];
    assert_eq!(joins(&catalog), expected);
    assert!(catalog.joins.iter().all(|join| (join.cardinality == Cardinality::OneToOne) == (join.child == "invoices")));
}

#[test]
fn screening_several_tables_finds_keys_over_all_rows_and_takes_no_stats() {
    let ids: String = (0..9_000).map(|n| format!("{n},{}\n", n.max(1))).collect();
    let folder = Folder::with("a.csv", format!("id,nearly\n{ids}"));
    folder.write("b.csv", "a_id\n1\n1\n");
    let catalog = folder.open("").screen(&["a".into(), "b".into()], &limits()).unwrap();
    assert_eq!(catalog.tables[0].keys, [["id"]]);
    assert_eq!(joins(&catalog), ["b.a_id>a.id"]);
    assert!(!catalog.tables[0].is_profiled());
}

#[test]
fn the_sample_ends_today_and_holds_its_stories() {
    let folder = Folder::new();
    let shop = folder.open("sample:shop");
    let facts = "SELECT max(order_date), count(*) BETWEEN 30000 AND 50000, bool_and(abs(revenue - quantity * unit_price) < 0.005), \
                 count(*) FILTER (quantity > 50), avg(returned::INT) FILTER (device = 'mobile') > 1.5 * avg(returned::INT) FILTER (device != 'mobile'), \
                 avg((country = 'Germany')::INT) FILTER (order_date > '2025-04-01') < 0.15 FROM shop";
    assert_eq!(rows(&shop, facts), "2025-06-15|true|true|6|true|true");
    let digest = "SELECT sum(hash(shop)) FROM shop";
    assert_eq!(rows(&shop, digest), rows(&folder.open("sample:shop"), digest));
}
