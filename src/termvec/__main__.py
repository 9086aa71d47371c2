from termvec.cli.app import main

raise SystemExit(main())
