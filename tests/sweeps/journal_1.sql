-- An interrupted sweep, as the first release of the format wrote it.
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT);
INSERT INTO "facts" VALUES('settings','{"model": "landscape", "grid": [["capacity", [3.0, 5.0]]], "replicates": 2, "metrics": false, "knownet": "VERSION", "input": {"name": "lighthouse.txt", "fingerprint": "df81ed213a96ccb4eb29b078144e6cbb38e5aa5036ba6fe9c2368a91a9f8224b"}, "options": {"links": "4e07408562bedb8b60ce05c1decfe3ad16b72230967de01f640b7e4729b49fce"}, "grid_values": "52fac9f99f6788cc373b49869f8db6c2311cc0b1dbd86641c05d6ac243ae15c8", "model_code": "3289ed2b8f0d23bc320d73f93767e59e8a82e99148fdb78a6350284e8041af15", "measure": null, "seed": 1}');
INSERT INTO "facts" VALUES('running','null');
CREATE TABLE runs (run INTEGER PRIMARY KEY, data TEXT, error TEXT);
INSERT INTO "runs" VALUES(1,'{"measures": {"units": 57, "cycles": 17, "current_share": 0.8754173681260556, "mean_strength": 4.34343467919513, "mean_summed_activation": 0.872383623129051}, "parameters": {"decay": 0.1, "learning_rate": 0.9, "semantic_strength": 1.0, "max_activation": 1.0, "window": null}, "notes": []}','');
INSERT INTO "runs" VALUES(2,'{"measures": {"units": 57, "cycles": 17, "current_share": 0.8754173681260556, "mean_strength": 4.34343467919513, "mean_summed_activation": 0.872383623129051}, "parameters": {"decay": 0.1, "learning_rate": 0.9, "semantic_strength": 1.0, "max_activation": 1.0, "window": null}, "notes": []}','');
COMMIT;
