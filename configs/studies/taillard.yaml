description: >
  Taillard's 120 flow shops. They are generated from the seeds in "Benchmarks for basic scheduling problems"
  (EJOR 64, 1993), and stand beside NEH's known makespans and the best known ones.
schedulers: [neh, cds, palmer, iterated-greedy]
workloads:
  - {name: ta001, generate: taillard, jobs: 20, machines: 5, seed: 873654221,
     best_known: 1278us, published: {neh: 1286us}}
  - {name: ta002, generate: taillard, jobs: 20, machines: 5, seed: 379008056,
     best_known: 1359us, published: {neh: 1365us}}
  - {name: ta003, generate: taillard, jobs: 20, machines: 5, seed: 1866992158,
     best_known: 1081us, published: {neh: 1159us}}
  - {name: ta004, generate: taillard, jobs: 20, machines: 5, seed: 216771124,
     best_known: 1293us, published: {neh: 1325us}}
  - {name: ta005, generate: taillard, jobs: 20, machines: 5, seed: 495070989,
     best_known: 1235us, published: {neh: 1305us}}
  - {name: ta006, generate: taillard, jobs: 20, machines: 5, seed: 402959317,
     best_known: 1195us, published: {neh: 1228us}}
  - {name: ta007, generate: taillard, jobs: 20, machines: 5, seed: 1369363414,
     best_known: 1234us, published: {neh: 1278us}}
  - {name: ta008, generate: taillard, jobs: 20, machines: 5, seed: 2021925980,
     best_known: 1206us, published: {neh: 1223us}}
  - {name: ta009, generate: taillard, jobs: 20, machines: 5, seed: 573109518,
     best_known: 1230us, published: {neh: 1291us}}
  - {name: ta010, generate: taillard, jobs: 20, machines: 5, seed: 88325120,
     best_known: 1108us, published: {neh: 1151us}}
  - {name: ta011, generate: taillard, jobs: 20, machines: 10, seed: 587595453,
     best_known: 1582us, published: {neh: 1680us}}
  - {name: ta012, generate: taillard, jobs: 20, machines: 10, seed: 1401007982,
     best_known: 1659us, published: {neh: 1729us}}
  - {name: ta013, generate: taillard, jobs: 20, machines: 10, seed: 873136276,
     best_known: 1496us, published: {neh: 1557us}}
  - {name: ta014, generate: taillard, jobs: 20, machines: 10, seed: 268827376,
     best_known: 1377us, published: {neh: 1439us}}
  - {name: ta015, generate: taillard, jobs: 20, machines: 10, seed: 1634173168,
     best_known: 1419us, published: {neh: 1502us}}
  - {name: ta016, generate: taillard, jobs: 20, machines: 10, seed: 691823909,
     best_known: 1397us, published: {neh: 1453us}}
  - {name: ta017, generate: taillard, jobs: 20, machines: 10, seed: 73807235,
     best_known: 1484us, published: {neh: 1562us}}
  - {name: ta018, generate: taillard, jobs: 20, machines: 10, seed: 1273398721,
     best_known: 1538us, published: {neh: 1609us}}
  - {name: ta019, generate: taillard, jobs: 20, machines: 10, seed: 2065119309,
     best_known: 1593us, published: {neh: 1647us}}
  - {name: ta020, generate: taillard, jobs: 20, machines: 10, seed: 1672900551,
     best_known: 1591us, published: {neh: 1653us}}
  - {name: ta021, generate: taillard, jobs: 20, machines: 20, seed: 479340445,
     best_known: 2297us, published: {neh: 2410us}}
  - {name: ta022, generate: taillard, jobs: 20, machines: 20, seed: 268827376,
     best_known: 2099us, published: {neh: 2150us}}
  - {name: ta023, generate: taillard, jobs: 20, machines: 20, seed: 1958948863,
     best_known: 2326us, published: {neh: 2411us}}
  - {name: ta024, generate: taillard, jobs: 20, machines: 20, seed: 918272953,
     best_known: 2223us, published: {neh: 2262us}}
  - {name: ta025, generate: taillard, jobs: 20, machines: 20, seed: 555010963,
     best_known: 2291us, published: {neh: 2397us}}
  - {name: ta026, generate: taillard, jobs: 20, machines: 20, seed: 2010851491,
     best_known: 2226us, published: {neh: 2349us}}
  - {name: ta027, generate: taillard, jobs: 20, machines: 20, seed: 1519833303,
     best_known: 2273us, published: {neh: 2362us}}
  - {name: ta028, generate: taillard, jobs: 20, machines: 20, seed: 1748670931,
     best_known: 2200us, published: {neh: 2249us}}
  - {name: ta029, generate: taillard, jobs: 20, machines: 20, seed: 1923497586,
     best_known: 2237us, published: {neh: 2320us}}
  - {name: ta030, generate: taillard, jobs: 20, machines: 20, seed: 1829909967,
     best_known: 2178us, published: {neh: 2277us}}
  - {name: ta031, generate: taillard, jobs: 50, machines: 5, seed: 1328042058,
     best_known: 2724us, published: {neh: 2733us}}
  - {name: ta032, generate: taillard, jobs: 50, machines: 5, seed: 200382020,
     best_known: 2834us, published: {neh: 2843us}}
  - {name: ta033, generate: taillard, jobs: 50, machines: 5, seed: 496319842,
     best_known: 2621us, published: {neh: 2640us}}
  - {name: ta034, generate: taillard, jobs: 50, machines: 5, seed: 1203030903,
     best_known: 2751us, published: {neh: 2782us}}
  - {name: ta035, generate: taillard, jobs: 50, machines: 5, seed: 1730708564,
     best_known: 2863us, published: {neh: 2868us}}
  - {name: ta036, generate: taillard, jobs: 50, machines: 5, seed: 450926852,
     best_known: 2829us, published: {neh: 2850us}}
  - {name: ta037, generate: taillard, jobs: 50, machines: 5, seed: 1303135678,
     best_known: 2725us, published: {neh: 2758us}}
  - {name: ta038, generate: taillard, jobs: 50, machines: 5, seed: 1273398721,
     best_known: 2683us, published: {neh: 2721us}}
  - {name: ta039, generate: taillard, jobs: 50, machines: 5, seed: 587288402,
     best_known: 2552us, published: {neh: 2576us}}
  - {name: ta040, generate: taillard, jobs: 50, machines: 5, seed: 248421594,
     best_known: 2782us, published: {neh: 2790us}}
  - {name: ta041, generate: taillard, jobs: 50, machines: 10, seed: 1958948863,
     best_known: 2991us, published: {neh: 3135us}}
  - {name: ta042, generate: taillard, jobs: 50, machines: 10, seed: 575633267,
     best_known: 2867us, published: {neh: 3032us}}
  - {name: ta043, generate: taillard, jobs: 50, machines: 10, seed: 655816003,
     best_known: 2839us, published: {neh: 2986us}}
  - {name: ta044, generate: taillard, jobs: 50, machines: 10, seed: 1977864101,
     best_known: 3063us, published: {neh: 3198us}}
  - {name: ta045, generate: taillard, jobs: 50, machines: 10, seed: 93805469,
     best_known: 2976us, published: {neh: 3160us}}
  - {name: ta046, generate: taillard, jobs: 50, machines: 10, seed: 1803345551,
     best_known: 3006us, published: {neh: 3178us}}
  - {name: ta047, generate: taillard, jobs: 50, machines: 10, seed: 49612559,
     best_known: 3093us, published: {neh: 3277us}}
  - {name: ta048, generate: taillard, jobs: 50, machines: 10, seed: 1899802599,
     best_known: 3037us, published: {neh: 3123us}}
  - {name: ta049, generate: taillard, jobs: 50, machines: 10, seed: 2013025619,
     best_known: 2897us, published: {neh: 3002us}}
  - {name: ta050, generate: taillard, jobs: 50, machines: 10, seed: 578962478,
     best_known: 3065us, published: {neh: 3257us}}
  - {name: ta051, generate: taillard, jobs: 50, machines: 20, seed: 1539989115,
     best_known: 3846us, published: {neh: 4082us}}
  - {name: ta052, generate: taillard, jobs: 50, machines: 20, seed: 691823909,
     best_known: 3699us, published: {neh: 3921us}}
  - {name: ta053, generate: taillard, jobs: 50, machines: 20, seed: 655816003,
     best_known: 3640us, published: {neh: 3927us}}
  - {name: ta054, generate: taillard, jobs: 50, machines: 20, seed: 1315102446,
     best_known: 3719us, published: {neh: 3969us}}
  - {name: ta055, generate: taillard, jobs: 50, machines: 20, seed: 1949668355,
     best_known: 3610us, published: {neh: 3835us}}
  - {name: ta056, generate: taillard, jobs: 50, machines: 20, seed: 1923497586,
     best_known: 3679us, published: {neh: 3914us}}
  - {name: ta057, generate: taillard, jobs: 50, machines: 20, seed: 1805594913,
     best_known: 3704us, published: {neh: 3952us}}
  - {name: ta058, generate: taillard, jobs: 50, machines: 20, seed: 1861070898,
     best_known: 3691us, published: {neh: 3938us}}
  - {name: ta059, generate: taillard, jobs: 50, machines: 20, seed: 715643788,
     best_known: 3741us, published: {neh: 3952us}}
  - {name: ta060, generate: taillard, jobs: 50, machines: 20, seed: 464843328,
     best_known: 3755us, published: {neh: 4079us}}
  - {name: ta061, generate: taillard, jobs: 100, machines: 5, seed: 896678084,
     best_known: 5493us, published: {neh: 5519us}}
  - {name: ta062, generate: taillard, jobs: 100, machines: 5, seed: 1179439976,
     best_known: 5268us, published: {neh: 5348us}}
  - {name: ta063, generate: taillard, jobs: 100, machines: 5, seed: 1122278347,
     best_known: 5175us, published: {neh: 5219us}}
  - {name: ta064, generate: taillard, jobs: 100, machines: 5, seed: 416756875,
     best_known: 5014us, published: {neh: 5023us}}
  - {name: ta065, generate: taillard, jobs: 100, machines: 5, seed: 267829958,
     best_known: 5250us, published: {neh: 5266us}}
  - {name: ta066, generate: taillard, jobs: 100, machines: 5, seed: 1835213917,
     best_known: 5135us, published: {neh: 5139us}}
  - {name: ta067, generate: taillard, jobs: 100, machines: 5, seed: 1328833962,
     best_known: 5246us, published: {neh: 5259us}}
  - {name: ta068, generate: taillard, jobs: 100, machines: 5, seed: 1418570761,
     best_known: 5094us, published: {neh: 5120us}}
  - {name: ta069, generate: taillard, jobs: 100, machines: 5, seed: 161033112,
     best_known: 5448us, published: {neh: 5489us}}
  - {name: ta070, generate: taillard, jobs: 100, machines: 5, seed: 304212574,
     best_known: 5322us, published: {neh: 5341us}}
  - {name: ta071, generate: taillard, jobs: 100, machines: 10, seed: 1539989115,
     best_known: 5770us, published: {neh: 5846us}}
  - {name: ta072, generate: taillard, jobs: 100, machines: 10, seed: 655816003,
     best_known: 5349us, published: {neh: 5453us}}
  - {name: ta073, generate: taillard, jobs: 100, machines: 10, seed: 960914243,
     best_known: 5676us, published: {neh: 5824us}}
  - {name: ta074, generate: taillard, jobs: 100, machines: 10, seed: 1915696806,
     best_known: 5781us, published: {neh: 5929us}}
  - {name: ta075, generate: taillard, jobs: 100, machines: 10, seed: 2013025619,
     best_known: 5467us, published: {neh: 5679us}}
  - {name: ta076, generate: taillard, jobs: 100, machines: 10, seed: 1168140026,
     best_known: 5303us, published: {neh: 5375us}}
  - {name: ta077, generate: taillard, jobs: 100, machines: 10, seed: 1923497586,
     best_known: 5595us, published: {neh: 5704us}}
  - {name: ta078, generate: taillard, jobs: 100, machines: 10, seed: 167698528,
     best_known: 5617us, published: {neh: 5760us}}
  - {name: ta079, generate: taillard, jobs: 100, machines: 10, seed: 1528387973,
     best_known: 5871us, published: {neh: 6032us}}
  - {name: ta080, generate: taillard, jobs: 100, machines: 10, seed: 993794175,
     best_known: 5845us, published: {neh: 5918us}}
  - {name: ta081, generate: taillard, jobs: 100, machines: 20, seed: 450926852,
     best_known: 6134us, published: {neh: 6541us}}
  - {name: ta082, generate: taillard, jobs: 100, machines: 20, seed: 1462772409,
     best_known: 6183us, published: {neh: 6523us}}
  - {name: ta083, generate: taillard, jobs: 100, machines: 20, seed: 1021685265,
     best_known: 6252us, published: {neh: 6639us}}
  - {name: ta084, generate: taillard, jobs: 100, machines: 20, seed: 83696007,
     best_known: 6254us, published: {neh: 6557us}}
  - {name: ta085, generate: taillard, jobs: 100, machines: 20, seed: 508154254,
     best_known: 6270us, published: {neh: 6695us}}
  - {name: ta086, generate: taillard, jobs: 100, machines: 20, seed: 1861070898,
     best_known: 6311us, published: {neh: 6664us}}
  - {name: ta087, generate: taillard, jobs: 100, machines: 20, seed: 26482542,
     best_known: 6223us, published: {neh: 6632us}}
  - {name: ta088, generate: taillard, jobs: 100, machines: 20, seed: 444956424,
     best_known: 6367us, published: {neh: 6739us}}
  - {name: ta089, generate: taillard, jobs: 100, machines: 20, seed: 2115448041,
     best_known: 6246us, published: {neh: 6677us}}
  - {name: ta090, generate: taillard, jobs: 100, machines: 20, seed: 118254244,
     best_known: 6404us, published: {neh: 6677us}}
  - {name: ta091, generate: taillard, jobs: 200, machines: 10, seed: 471503978,
     best_known: 10862us, published: {neh: 10942us}}
  - {name: ta092, generate: taillard, jobs: 200, machines: 10, seed: 1215892992,
     best_known: 10480us, published: {neh: 10716us}}
  - {name: ta093, generate: taillard, jobs: 200, machines: 10, seed: 135346136,
     best_known: 10922us, published: {neh: 11025us}}
  - {name: ta094, generate: taillard, jobs: 200, machines: 10, seed: 1602504050,
     best_known: 10889us, published: {neh: 11057us}}
  - {name: ta095, generate: taillard, jobs: 200, machines: 10, seed: 160037322,
     best_known: 10524us, published: {neh: 10645us}}
  - {name: ta096, generate: taillard, jobs: 200, machines: 10, seed: 551454346,
     best_known: 10329us, published: {neh: 10458us}}
  - {name: ta097, generate: taillard, jobs: 200, machines: 10, seed: 519485142,
     best_known: 10854us, published: {neh: 10989us}}
  - {name: ta098, generate: taillard, jobs: 200, machines: 10, seed: 383947510,
     best_known: 10730us, published: {neh: 10829us}}
  - {name: ta099, generate: taillard, jobs: 200, machines: 10, seed: 1968171878,
     best_known: 10438us, published: {neh: 10574us}}
  - {name: ta100, generate: taillard, jobs: 200, machines: 10, seed: 540872513,
     best_known: 10675us, published: {neh: 10807us}}
  - {name: ta101, generate: taillard, jobs: 200, machines: 20, seed: 2013025619,
     best_known: 11158us, published: {neh: 11594us}}
  - {name: ta102, generate: taillard, jobs: 200, machines: 20, seed: 475051709,
     best_known: 11160us, published: {neh: 11675us}}
  - {name: ta103, generate: taillard, jobs: 200, machines: 20, seed: 914834335,
     best_known: 11281us, published: {neh: 11852us}}
  - {name: ta104, generate: taillard, jobs: 200, machines: 20, seed: 810642687,
     best_known: 11275us, published: {neh: 11803us}}
  - {name: ta105, generate: taillard, jobs: 200, machines: 20, seed: 1019331795,
     best_known: 11259us, published: {neh: 11685us}}
  - {name: ta106, generate: taillard, jobs: 200, machines: 20, seed: 2056065863,
     best_known: 11176us, published: {neh: 11629us}}
  - {name: ta107, generate: taillard, jobs: 200, machines: 20, seed: 1342855162,
     best_known: 11337us, published: {neh: 11833us}}
  - {name: ta108, generate: taillard, jobs: 200, machines: 20, seed: 1325809384,
     best_known: 11301us, published: {neh: 11913us}}
  - {name: ta109, generate: taillard, jobs: 200, machines: 20, seed: 1988803007,
     best_known: 11146us, published: {neh: 11673us}}
  - {name: ta110, generate: taillard, jobs: 200, machines: 20, seed: 765656702,
     best_known: 11284us, published: {neh: 11869us}}
  - {name: ta111, generate: taillard, jobs: 500, machines: 20, seed: 1368624604,
     best_known: 26040us, published: {neh: 26670us}}
  - {name: ta112, generate: taillard, jobs: 500, machines: 20, seed: 450181436,
     best_known: 26500us, published: {neh: 27232us}}
  - {name: ta113, generate: taillard, jobs: 500, machines: 20, seed: 1927888393,
     best_known: 26371us, published: {neh: 26848us}}
  - {name: ta114, generate: taillard, jobs: 500, machines: 20, seed: 1759567256,
     best_known: 26456us, published: {neh: 27055us}}
  - {name: ta115, generate: taillard, jobs: 500, machines: 20, seed: 606425239,
     best_known: 26334us, published: {neh: 26727us}}
  - {name: ta116, generate: taillard, jobs: 500, machines: 20, seed: 19268348,
     best_known: 26469us, published: {neh: 26992us}}
  - {name: ta117, generate: taillard, jobs: 500, machines: 20, seed: 1298201670,
     best_known: 26389us, published: {neh: 26797us}}
  - {name: ta118, generate: taillard, jobs: 500, machines: 20, seed: 2041736264,
     best_known: 26560us, published: {neh: 27138us}}
  - {name: ta119, generate: taillard, jobs: 500, machines: 20, seed: 379756761,
     best_known: 26005us, published: {neh: 26631us}}
  - {name: ta120, generate: taillard, jobs: 500, machines: 20, seed: 28837162,
     best_known: 26457us, published: {neh: 26984us}}
