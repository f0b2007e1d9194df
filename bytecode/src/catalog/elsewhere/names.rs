//! The names of the builtins that do not run, by area.

/// These names are protected, like `print`.
pub(super) const PRIVACY_LABELS: &str = "private declassify label_of is_private";

/// Each area, worded to follow "belongs to", with its names separated by spaces.
#[rustfmt::skip]
pub(super) const AREAS: &[(&str, &str)] = &[
    ("seeded randomness", "rng random_uniform random_normal choice shuffle sample rng_spawn"),
    ("the web server",
        "ok created not_found fail html respond binary redirect with_header set_cookie \
         clear_cookie read_body read_body_bytes openapi_json shutdown state_get state_set \
         state_incr state_delete state_all state_merge state_cas paged content page heading \
         prose list ordered_list link image section code raw chart"),
    ("page templates", "render"),
    ("web push", "push_send push_vapid_keys"),
    ("scheduled jobs", "cron_every cron_after cron_cancel cron_list cron_status"),
    ("agents and the event bus",
        "agents agent_stop bus_publish bus_subscribe bus_unsubscribe bus_recv bus_topics select"),
    ("agent memory",
        "remember recall forget_memory memory_summary add_rule check_rules get_rules \
         create_progress start_step complete_step fail_step resume_point progress_display \
         progress_percent"),
    ("language models",
        "llm_step llm_stream llm_available llm_usage judge_available judge_usage judge_model"),
    ("WebSockets",
        "ws_connect ws_send ws_recv ws_close ws_select ws_select_all ws_broadcast ws_status \
         ws_stats"),
    ("raw TCP", "tcp_connect tcp_send tcp_write tcp_recv tcp_stats tcp_close"),
    ("in-memory pipes", "pipe pipe_send pipe_write pipe_recv pipe_stats pipe_close"),
    ("HTTP extras", "mtls_identity"),
    ("live processes",
        "proc_spawn proc_send proc_recv proc_select proc_wait proc_status proc_stats proc_resize \
         proc_close_stdin proc_kill proc_close"),
    ("child programs", "run_program"),
    ("file watching", "watch watch_recv watch_stats watch_close"),
    ("the terminal", "term_open term_recv term_size term_write term_stats term_close"),
    ("archives", "zip_create tar_create zip_extract tar_extract"),
    ("MongoDB",
        "mongo_find mongo_find_one mongo_insert mongo_insert_many mongo_update mongo_delete \
         mongo_count mongo_aggregate mongo_collections"),
    ("Redis",
        "redis_get redis_set redis_del redis_exists redis_mget redis_mset redis_keys redis_type \
         redis_incr redis_incrby redis_decr redis_expire redis_ttl redis_persist redis_hget \
         redis_hset redis_hgetall redis_hdel redis_hincrby redis_lpush redis_rpush redis_lpop \
         redis_rpop redis_lrange redis_llen redis_sadd redis_srem redis_smembers redis_sismember \
         redis_lock redis_unlock"),
    ("Parquet", "parquet_read parquet_write parquet_info parquet_scan parquet_info_file"),
    ("column tables", "table to_rows columns"),
    ("charts and images", "chart_svg svg_to_png svg_to_pdf qr_matrix qr_svg"),
    ("backtracking regex",
        "backtrack_matches backtrack_find_all backtrack_capture backtrack_replace"),
    ("complex numbers", "complex real imag conj arg"),
    ("numeric arrays",
        "array zeros ones full arange linspace identity eye shape ndim size dtype astype reshape \
         transpose at take index_add concat stack equal not_equal logical_and logical_or \
         logical_not if_else maximum minimum array_to_bytes array_from_bytes"),
    ("linear algebra and fitting",
        "matmul dot solve det inv norm trace eig svd lstsq polyfit polyval cov corr"),
    ("passwords and passkeys", "password_hash password_verify webauthn_register webauthn_verify"),
    ("ciphers and key exchange",
        "aes_gcm_encrypt aes_gcm_decrypt ecdh_public ecdh_shared_secret ecdh_keypair"),
    ("public-key signatures",
        "ed25519_verify ed25519_pubkey secp256k1_verify secp256k1_recover secp256k1_pubkey \
         schnorr_verify schnorr_pubkey ed25519_sign secp256k1_sign schnorr_sign"),
    ("identity and delegation",
        "did_key_encode did_key_decode did_key_document document_verify captoken_allows \
         captoken_mint captoken_attenuate captoken_verify http_signature_verify oidc_verify \
         document_sign http_sign"),
    ("receipts and metering", "receipt receipt_verify lineage steps"),
    ("attestation and proofs",
        "attest attest_key attestation_key attestation_document attestation_verify \
         groth16_verify laplace_noise gaussian_noise"),
    ("privacy labels", PRIVACY_LABELS),
    ("blockchains",
        "mnemonic_generate mnemonic_to_seed mnemonic_from_entropy mnemonic_to_entropy hd_derive \
         keystore_import keystore_export wif_import algorand_mnemonic algorand_mnemonic_to_key \
         keccak256 hash160 rlp_encode rlp_decode bech32_encode bech32_decode abi_encode \
         abi_decode abi_selector abi_event_topic abi_decode_log eip191_digest eip712_digest \
         evm_address evm_signature evm_tx evm_tx_raw evm_tx_create evm_create_address \
         evm_create2_address eth_address tx_eip1559 tx_eip1559_raw evm_rpc evm_call evm_send \
         evm_wait evm_receipt evm_logs evm_balance evm_nonce evm_chain_id evm_block_number \
         evm_gas_price evm_estimate_gas evm_fee_history eth_rpc eth_call eth_send_raw \
         eth_wait_receipt eth_receipt eth_balance eth_nonce eth_chain_id eth_gas_price \
         eth_estimate_gas eth_fee_history solana_tx solana_tx_raw solana_pda spl_ata \
         spl_transfer_data spl_transfer_checked_data solana_message solana_rpc solana_send \
         solana_wait solana_balance solana_latest_blockhash spl_balance solana_confirm \
         algorand_address algorand_tx algorand_tx_raw algo_address algorand_tx_encode \
         algorand_params algorand_account algorand_send algorand_wait btc_address \
         btc_address_decode btc_script btc_tx btc_tx_raw btc_txid psbt_encode psbt_decode \
         psbt_finalize btc_rpc btc_utxos btc_balance btc_fee_estimates btc_send btc_wait"),
];
