from motelet.cli import main

main()
